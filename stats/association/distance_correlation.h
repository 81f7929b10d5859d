#pragma once

#include "stats/association/test_design.h"

namespace composcan::stats {

// Székely's distance correlation, with dcov and the bias-corrected squared dcor. Categories are 1 apart. The design
// must have no covariates.
[[nodiscard]] AssociationResult distance_correlation(const Matrix& distances, const TestDesign& design,
                                                     const PermutationOptions& options);

}  // namespace composcan::stats
