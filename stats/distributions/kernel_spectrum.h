#pragma once

// What the null distribution of q = r' K r / r' r needs to know of K.

#include "stats/distributions/ratio_tail.h"
#include "stats/loops/pair_sums.h"
#include "stats/matrix.h"

namespace composcan::stats {

// K's eigenvalues on the space of residuals, without the zeros that belong to the covariates.
[[nodiscard]] Spectrum residual_spectrum(const Matrix& kernel, Index covariate_rank);

// The same for a large K, from its leading eigenvalues. The rest, which are small and many, become two repeated values
// with their count and their first three power sums, which K's traces give.
[[nodiscard]] Spectrum trace_matched_spectrum(const Matrix& kernel, const Vector& leading,
                                              const PairSums& its_guard_sums, Index covariate_rank);

// How many of the leading factors make all but this share of q's variance. The others shift q by little more than
// their mean.
[[nodiscard]] Index count_influential(const Matrix& factors, double share_left_out);

// The eigenvalues of Y' diag(w) Y, for the factors Y of a kernel. Unless `exact`, many eigenvalues become two repeated
// values with the same first four power sums, which serves for p-values down to kLogRoughP at a twentieth of the cost.
inline constexpr double kLogRoughP = -9.2103;  // log(1e-4)
[[nodiscard]] Spectrum weighted_spectrum(const Eigen::Ref<const Eigen::MatrixXf>& factors,
                                         const Eigen::VectorXf& weights, bool exact);

// The same from the lower triangle of that matrix.
[[nodiscard]] Spectrum gram_spectrum(const Eigen::MatrixXf& m, bool exact);

// Of -K with its diagonal set to 0, for the guard. The kernel comes back as it was.
[[nodiscard]] PairSums guard_sums(Matrix& kernel);

// The same for K = Y Y', where Y's columns sum to 0, at a cost that is linear in n.
[[nodiscard]] PairSums guard_sums_of_factors(const Matrix& y);

}  // namespace composcan::stats
