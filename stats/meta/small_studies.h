#pragma once

// Tests of several studies' slopes that allow for their small samples and for what their guards found.

#include <cmath>
#include <span>

namespace composcan::stats {

struct StudySlope {
  double effect = 0;
  double se = 0;
  double n = 0;
  double inflation = 1;  // of the slope's variance, where the genotypes and the trait vary more in the same people
  double log_p = std::nan("");  // the study's own, if it is to be used
};

// Of no effect in any study. Each study's t becomes a normal score.
[[nodiscard]] double guarded_pooled_log_p(std::span<const StudySlope> slopes);

// Cochran's Q, with the standard errors that the studies would have without any effect, widened by their guards.
// NaN without two studies.
[[nodiscard]] double heterogeneity_log_p(std::span<const StudySlope> slopes);

}  // namespace composcan::stats
