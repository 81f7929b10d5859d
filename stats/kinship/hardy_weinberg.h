#pragma once

// A one-sided test of Hardy-Weinberg proportions, for too many heterozygotes, as when a probe also binds elsewhere. Too
// few are no sign of an error: inbreeding and structure cause that, most of all at loci that have been under selection.

#include <span>

#include "stats/kinship/panel.h"
#include "stats/loops/lane_loops.h"

namespace composcan::stats {

// The excess is heterozygotes / expected - 1. Up to this much passes in any cohort, however large.
inline constexpr double kLeastToleratedExcess = 0.1;

// Of dosages, those within 0.05 of 1 count, as imputation draws uncertain ones towards the mean.
[[nodiscard]] double count_heterozygous(std::span<const float> dosages);
// The same for hard calls, as the sum of g (2 - g).
[[nodiscard]] double count_heterozygous(const DosageSummary& hard_calls);

// The excess that a cohort's breeding explains. It is large in a cross, or with few founders.
[[nodiscard]] double tolerated_excess(const Panel& panel);

// Of the hypothesis that the variant's true excess is at most the tolerated one.
[[nodiscard]] double log_hardy_weinberg_p(double n_heterozygous, const DosageSummary& summary, double tolerated);

}  // namespace composcan::stats
