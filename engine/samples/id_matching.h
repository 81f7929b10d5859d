#pragma once

// The one rule by which two lists of IDs are matched.

#include <string_view>
#include <utility>
#include <vector>

#include "io/sample_id.h"

namespace composcan::engine {

// For each of some samples, its row in a table.
using Rows = std::vector<std::size_t>;
inline constexpr std::size_t kNoRow = static_cast<std::size_t>(-1);

struct IdMatch {
  Rows rows;         // for each own ID, the first of the others that names it
  Rows second_rows;  // and a further one that does
  std::size_t count = 0;
  std::string_view how;
};

[[nodiscard]] IdMatch match_ids(const std::vector<io::SampleId>& own, const std::vector<io::SampleId>& others);

// Between two genotype files, whose family IDs may have been made up differently: an individual's ID that is unique on
// both sides matches whatever its family.
[[nodiscard]] IdMatch match_genotyped(const std::vector<io::SampleId>& own, const std::vector<io::SampleId>& others);

// Pairs of one of the own `samples` and another ID, neither of them matched, that differ by a prefix or a suffix, or as
// a spreadsheet or R would change a name.
[[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> near_misses(const IdMatch& match,
                                                                           const std::vector<io::SampleId>& own,
                                                                           const Rows& samples,
                                                                           const std::vector<io::SampleId>& others);

}  // namespace composcan::engine
