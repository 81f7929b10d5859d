#pragma once

#include "stats/matrix.h"

namespace composcan::stats {

// Normal scores of the shares of cell types and lineages.
struct LineageTraits : NamedColumns {
  // The first columns are tested. Each of the rest nearly repeats or mirrors one of those, and gets only its effect.
  Index n_tested = 0;
  std::vector<Index> sources;  // for each column, the share that it scores
};

// Keeps the shares that are above 0 in a fifth of the samples and not constant; of those, the 512 most prevalent.
[[nodiscard]] LineageTraits lineage_traits(const NamedColumns& shares);

// The columns that correlate with no earlier kept one beyond +-0.98.
[[nodiscard]] std::vector<Index> distinct_columns(const Matrix& scores);

}  // namespace composcan::stats
