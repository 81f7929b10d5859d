#pragma once

// Takes the covariates out of a distance matrix, for the distance test.

#include "stats/design.h"

namespace composcan::stats {

// E: the residuals of D_ij (i < j) on 1 and |x_i - x_j|, for every numeric covariate and every level's indicator.
[[nodiscard]] Matrix pair_residuals(const Matrix& distances, const std::vector<Covariate>& covariates);

// Takes a_i + a_j out of a hollow matrix so that its rows sum to 0, and returns a. The entries must sum to 0.
Vector split_row_effects(Matrix& hollow);

// A: E with the covariates' span removed from its row effects and from the rest. E alone would leave a covariate that
// changes the spread to confound the test.
[[nodiscard]] Matrix adjusted_distance(const Matrix& distances, const std::vector<Covariate>& covariates,
                                       const Matrix& basis);

}  // namespace composcan::stats
