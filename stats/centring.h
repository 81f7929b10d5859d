#pragma once

// In-place changes to a symmetric n x n matrix, of which there is often room for few copies.

#include "stats/matrix.h"

namespace composcan::stats {

// What a regression on the orthonormal basis leaves of a vector, or of each column of a matrix.
template <class Columns>
[[nodiscard]] Columns residuals_of(const Columns& x, const Matrix& basis);

// The residuals of each column scaled to length 1, and their lengths before that. A column that the basis spans gives
// zeros and NaN.
[[nodiscard]] std::pair<Matrix, Vector> unit_residuals(const Matrix& columns, const Matrix& basis);

// M_ij += a_i + a_j off the diagonal, which becomes 0.
void add_row_effects(Matrix& m, const Vector& a);

// Sets the diagonal to 0 and takes the mean of the other entries from them.
void centre_off_diagonal(Matrix& m);

// M = R M R, where R = I - Q Q' for orthonormal columns Q.
void project_out(Matrix& m, const Matrix& basis);

[[nodiscard]] Vector row_sums(const Matrix& m);

// R (-D^2 / 2) R, squaring entry by entry. With the intercept alone in the basis this is Gower's matrix.
[[nodiscard]] Matrix gower_matrix(const Matrix& distances, const Matrix& basis);

}  // namespace composcan::stats
