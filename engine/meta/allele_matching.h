#pragma once

#include "engine/meta/aligned_rows.h"

namespace composcan::engine {

// One study's row of a variant. It is empty if the study lacks the variant.
struct MatchedRow {
  io::Row row;
  bool flipped = false;  // its effect allele is the first study's other allele

  [[nodiscard]] bool present() const { return !row.empty(); }
};

struct MatchCounts {
  std::uint64_t rows = 0;
  std::uint64_t shared = 0;  // with another study
  std::uint64_t flipped = 0;
  std::uint64_t other_strand = 0;
  std::uint64_t doubtful = 0;  // left out
  std::uint64_t repeated = 0;  // left out
  // For each earlier study: the rows that joined a variant which it was the first to have, and how many rows the two
  // have in the same stretches.
  std::vector<std::uint64_t> shared_with;
  std::vector<std::uint64_t> alongside;

  MatchCounts& operator+=(const MatchCounts& other);
};

// Calls `use` for each variant of the stretch, in order, with a row for each study. Returns each study's counts.
std::vector<MatchCounts> match_variants(const std::vector<std::unique_ptr<io::Results>>& studies,
                                        const Stretch& stretch,
                                        const std::function<void(const std::vector<MatchedRow>&)>& use);

}  // namespace composcan::engine
