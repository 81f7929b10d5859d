#pragma once

#include <functional>

#include "stats/scan/variant_tests.h"

namespace composcan::stats {

// Gives what an earlier job computed for the same inputs under this name, or else computes it.
using Memo = std::function<Matrix(std::size_t matrix, const std::string& name, const std::function<Matrix()>& compute)>;

// From this many samples on, a variant costs less at low rank, and a whole spectrum costs too much.
inline constexpr Index kLargeCohort = 1500;

// The default method: the distance, kernel, interaction and per-cell-type tests that the plan asks for.
[[nodiscard]] std::unique_ptr<VariantTests> exact_tests(const DistanceSet& distances,
                                                        const std::vector<Covariate>& covariates, Index n_samples,
                                                        const TestPlan& plan, const Memo& memo = {});

}  // namespace composcan::stats
