#pragma once

#include "stats/association/test_design.h"

namespace composcan::stats {

// The marginal pseudo-F of the predictor (Anderson 2001), with r2. Covariates are adjusted for by Freedman and Lane's
// permutation of residuals.
[[nodiscard]] AssociationResult permanova(const Matrix& distances, const TestDesign& design,
                                          const PermutationOptions& options);

}  // namespace composcan::stats
