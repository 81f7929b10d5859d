#pragma once

#include "stats/permutations.h"
#include "stats/survival/cox.h"

namespace composcan::stats {

struct Split {
  std::vector<Index> training;
  std::vector<Index> test;
};

// 70% for training, without stratification.
[[nodiscard]] std::vector<Split> random_splits(Index n, int count, std::uint64_t seed);

// Fixed effects, and a kernel between all samples unless it is empty.
struct RiskModel {
  Matrix x;
  Matrix kernel;
  Matrix factors;  // of the kernel's leading part; if there are any, they take its place in the fit
};

// Empty for a kernel that is small enough to be fitted whole.
[[nodiscard]] Matrix factors_for_fitting(const Matrix& kernel);

struct Prediction {
  Vector risks;  // of the test samples; higher means earlier death
  double variance = std::nan("");
  bool at_lower_bound = false;
};

// Only the training samples' outcomes are looked at. Throws NoConvergence.
[[nodiscard]] Prediction predict(const RiskModel& model, const Outcomes& outcomes, const Split& split);

// The log p of proportional hazards for the samples' held-out risks: their normal scores within each split, averaged.
[[nodiscard]] double proportional_hazards_of_risks(const Outcomes& outcomes, const std::vector<Split>& splits,
                                                   const std::vector<Prediction>& predictions);

// Of the median C over the splits, against outcomes shuffled within strata. For a kernel alone, both the observed
// and the shuffled medians use the predictor's limit as the variance goes to 0, which needs no fit.
[[nodiscard]] PermutationResult outcome_shuffle_test(const RiskModel& model, const Outcomes& outcomes,
                                                     const std::vector<Split>& splits,
                                                     const PermutationOptions& options);

}  // namespace composcan::stats
