#pragma once

// Whole buffers through libdeflate and zstd. Each thread keeps its own contexts.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace composcan::io {

enum class Codec : std::uint8_t { deflate, zlib, gzip, zstd };

// The deflate family at level 6, as gzip and bgzip do; zstd at its fastest ordinary level.
[[nodiscard]] std::string compress(Codec codec, std::string_view bytes);

// False unless the data are sound and fill `out` exactly.
[[nodiscard]] bool decompress(Codec codec, std::string_view compressed, std::span<char> out);

[[nodiscard]] std::uint32_t crc32(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace composcan::io
