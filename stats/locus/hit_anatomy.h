#pragma once

// What kind of signal a hit is. These are descriptions of a variant that is already significant, not new tests.

#include "stats/matrix.h"

namespace composcan::stats {

// For each column, the t statistic of the dosage in a regression on it and the covariates. `residual` is the dosage's.
[[nodiscard]] Vector dosage_t_statistics(const Matrix& responses, const Vector& residual, const Matrix& basis);

// Weighs the evidence that the centroid moves with the dosage against the evidence that the samples' distances from
// their fitted centroids do (as in Anderson's PERMDISP). The kernel has the covariates projected out.
[[nodiscard]] bool is_change_in_spread(const Matrix& kernel, const Vector& residual, const Matrix& basis);

}  // namespace composcan::stats
