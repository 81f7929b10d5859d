#pragma once

// Would relatives or structure inflate a scan that takes the samples for independent?

#include <optional>

#include "stats/covariance/covariance.h"
#include "stats/kinship/close_pairs.h"
#include "stats/traits/traits.h"

namespace composcan::stats {

struct Inflation {
  std::string test;   // or trait
  double factor = 1;  // on the mean of its statistic
};

inline constexpr double kToleratedInflation = 1.02;
inline constexpr double kFalseAlarms = 0.015;  // among the tests, and as many among the single lineages

// The largest in the panel that is beyond doubt; under a mixed model, the largest that it leaves.
[[nodiscard]] std::optional<Inflation> seen_inflation(const Traits& traits, const Panel& panel,
                                                      double false_alarms = kFalseAlarms,
                                                      const Covariance& covariance = {});

// The largest that these pairs alone would cause, unless it can be tolerated.
[[nodiscard]] std::optional<Inflation> predicted_inflation(const Traits& traits, const std::vector<ClosePair>& pairs);

}  // namespace composcan::stats
