#pragma once

// Do two studies share people? Their effect estimates then err alike, at every variant.

#include <cstdint>
#include <span>

#include "stats/matrix.h"

namespace composcan::stats {

// A row for each trait and a column for each variant, in genome order. NaN where the study lacks one.
struct StudyEffects {
  Eigen::ArrayXXf slopes;
  Eigen::ArrayXXf errors;
};

struct StudyOverlap {
  double correlation = 0;  // of the z-scores: n_shared / sqrt(n_a n_b), plus what true effects add
  double excess = 0;       // the share by which shared people raise the variance of the pooled z-score
  double log_p = 0;        // of both being above 0
};

// True effects correlate the z-scores too, but they cancel in d = (slope_a - slope_b) / its standard error. Among
// different people the variance of d is at least 1, whatever the effects; shared people make it 1 - excess.
// `windows` numbers the megabase that each variant lies in.
[[nodiscard]] StudyOverlap test_overlap(const StudyEffects& a, const StudyEffects& b,
                                        std::span<const std::uint32_t> windows);

}  // namespace composcan::stats
