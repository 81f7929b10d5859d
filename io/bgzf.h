#pragma once

// Single BGZF blocks (SAM specification, section 4.1), so that our own workers can inflate and deflate them.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace composcan::io {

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
