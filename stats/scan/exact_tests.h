#pragma once

#include "stats/scan/variant_tests.h"

namespace composcan::stats {

// The default method: the distance, kernel, interaction and per-cell-type tests that the plan asks for.
[[nodiscard]] std::unique_ptr<VariantTests> exact_tests(const DistanceSet& distances,
                                                        const std::vector<Covariate>& covariates, Index n_samples,
                                                        const TestPlan& plan);

}  // namespace composcan::stats
