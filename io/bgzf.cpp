#include "io/bgzf.h"

#include <cstdint>

#include "io/bytes.h"
#include "io/compression.h"

namespace composcan::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kEndMarker = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0"sv;
constexpr std::size_t kSizeOffset = 16;
constexpr std::size_t kFooterSize = 8;

}  // namespace

std::optional<std::size_t> bgzf_block_size(std::string_view start) {
  if (start.size() < kBgzfHeaderSize || start.substr(0, 4) != kEndMarker.substr(0, 4) ||
      start.substr(10, 6) != kEndMarker.substr(10, 6)) {
    return std::nullopt;
  }
  const std::size_t size = std::size_t{load<std::uint16_t>(&start[kSizeOffset])} + 1;
  if (size < kEndMarker.size()) return std::nullopt;
  return size;
}

std::size_t bgzf_text_size(std::string_view block) { return load<std::uint32_t>(&block[block.size() - 4]); }

bool inflate_bgzf_block(std::string_view block, char* out) {
  const std::size_t size = bgzf_text_size(block);
  return size <= kBgzfLargestBlock && decompress(Codec::gzip, block, {out, size});
}

void append_bgzf_blocks(std::string_view text, std::string& out) {
  for (std::size_t start = 0; start < text.size(); start += kBgzfTextPerBlock) {
    const std::string_view piece = text.substr(start, kBgzfTextPerBlock);
    const std::string deflated = compress(Codec::deflate, piece);
    out += kEndMarker.substr(0, kSizeOffset);
    append_bytes(out, static_cast<std::uint16_t>(kBgzfHeaderSize + deflated.size() + kFooterSize - 1));
    out += deflated;
    append_bytes(out, crc32(piece));
    append_bytes(out, static_cast<std::uint32_t>(piece.size()));
  }
}

std::string_view bgzf_end_marker() { return kEndMarker; }

}  // namespace composcan::io
