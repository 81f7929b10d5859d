#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace composcan::io {

// The human or mouse build that a line of a file's header names, such as "GRCh38" for hg38. Empty if it names none.
[[nodiscard]] std::string_view build_named_in(std::string_view text);

// The last position of a variant on each chromosome, by its standard name.
using LastPositions = std::map<std::string, std::uint32_t>;

// "GRCh37" or "GRCh38", if the variants fit on that build's chromosomes and run past an end of the other's. Else empty.
[[nodiscard]] std::string_view build_shown_by(const LastPositions& last_positions);

}  // namespace composcan::io
