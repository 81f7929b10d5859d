#pragma once

#include "stats/linear_algebra.h"

namespace composcan::stats {

// The `count` eigenpairs of a symmetric matrix that are largest in size, in that order, by subspace iteration from a
// fixed random start (Halko, Martinsson and Tropp 2011). Each round is one blocked product, where Lanczos would read
// the matrix hundreds of times. The last pairs are rough, but the vectors are orthonormal and values[k] = v' M v, so
// that what any first k of them leave has the squared norm |M|^2 - sum values^2.
[[nodiscard]] Eigensystem leading_eigenpairs(const Matrix& symmetric, Index count, int rounds);

// That fixed random start: min(count, n) columns of n entries, uniform between -1/2 and 1/2.
[[nodiscard]] Matrix random_start(Index n, Index count);

[[nodiscard]] Eigensystem select_eigenpairs(const Eigensystem& system, const std::vector<Index>& order);

// F such that F F' is the matrix with its negative eigenvalues set to 0.
[[nodiscard]] Matrix root_factors(const Eigensystem& system);

// The eigenvectors with positive eigenvalues, largest first, times the roots of those.
inline constexpr Index kMostAxes = 64;
[[nodiscard]] Matrix positive_axes(const Eigensystem& system);
// The positive axes of X X'.
[[nodiscard]] Matrix axes_of_points(const Matrix& x);

struct PrincipalCoordinates {
  Matrix points;  // samples by 2
  Vector shares;  // of the total variation
};

[[nodiscard]] PrincipalCoordinates principal_coordinates(const Matrix& distances);

}  // namespace composcan::stats
