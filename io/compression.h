#pragma once

// Whole buffers through libdeflate and zstd. Each thread keeps its own contexts.

#include <cstdint>
#include <optional>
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

// Single BGZF blocks (SAM specification, section 4.1), so that our own workers can inflate and deflate them.
inline constexpr std::size_t kBgzfHeaderSize = 18;
inline constexpr std::size_t kBgzfLargestBlock = 65536;  // compressed or not
inline constexpr std::size_t kBgzfTextPerBlock = 0xff00;

// The size of the block that starts here; nothing if these bytes are no block header.
[[nodiscard]] std::optional<std::size_t> bgzf_block_size(std::string_view start);

[[nodiscard]] std::size_t bgzf_text_size(std::string_view block);

// Writes bgzf_text_size(block) bytes. False if the block is corrupt or fails its checksum.
[[nodiscard]] bool inflate_bgzf_block(std::string_view block, char* out);

// Appends a block for each kBgzfTextPerBlock bytes of the text.
void append_bgzf_blocks(std::string_view text, std::string& out);

[[nodiscard]] std::string_view bgzf_end_marker();

}  // namespace composcan::io
