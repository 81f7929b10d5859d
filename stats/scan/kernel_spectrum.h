#pragma once

// What the null distribution of q = r' K r / r' r needs to know of K.

#include "stats/matrix.h"
#include "stats/scan/pair_sums.h"
#include "stats/scan/ratio_tail.h"

namespace composcan::stats {

// K's eigenvalues on the space of residuals, without the zeros that belong to the covariates.
[[nodiscard]] Spectrum residual_spectrum(const Matrix& kernel, Index covariate_rank);

// The same for a large K, from its leading eigenvalues. The rest, which are small and many, become two repeated values
// with their count and their first three power sums, which K's traces give.
[[nodiscard]] Spectrum trace_matched_spectrum(const Matrix& kernel, const Vector& leading,
                                              const PairSums& its_guard_sums, Index covariate_rank);

// Of -K with its diagonal set to 0, for the guard. The kernel comes back as it was.
[[nodiscard]] PairSums guard_sums(Matrix& kernel);

}  // namespace composcan::stats
