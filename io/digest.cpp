#include "io/digest.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "io/compression.h"

namespace composcan::io {

void Digest::add(std::string_view text) {
  value_ = hash_ == Hash::xxh3 ? XXH3_64bits_withSeed(text.data(), text.size(), value_)
                               : crc32("\n", crc32(text, static_cast<std::uint32_t>(value_)));
}

std::string Digest::text() const { return fmt::format("{:0{}x}", value_, hash_ == Hash::xxh3 ? 16 : 8); }

}  // namespace composcan::io
