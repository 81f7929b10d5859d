#pragma once

// Dense products and decompositions through BLAS and LAPACK. No result depends on the number of threads.
// A decomposition throws unless LAPACK succeeds and its results are finite.

#include <functional>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// Not initialised. Throws if the job has no room for it.
[[nodiscard]] Matrix sample_matrix(Index n);

inline constexpr Index kStrip = 128;

// Calls body(first, count) in parallel, for strips of kStrip that cover 0 ... size - 1.
void for_each_strip(Index size, const std::function<void(Index, Index)>& body);

[[nodiscard]] Matrix parallel_product(const Matrix& a, const Matrix& b);

// Column a holds Y' diag(W_a) Y, column after column.
[[nodiscard]] Matrix weighted_grams(const Matrix& y, const Matrix& w);

struct Eigensystem {
  Vector values;   // ascending
  Matrix vectors;  // in columns
};

// Both read the lower triangle of a symmetric matrix.
[[nodiscard]] Vector symmetric_eigenvalues(Matrix matrix);
[[nodiscard]] Eigensystem symmetric_eigensystem(Matrix matrix);

// The same in single precision, which takes half the time. It returns the values, and leaves the vectors in the matrix.
[[nodiscard]] Eigen::VectorXf decompose_in_place(Eigen::MatrixXf& matrix);

// Those with the `count` largest eigenvalues, or all if there are no more.
[[nodiscard]] Eigensystem largest_eigenpairs(Matrix matrix, Index count);

// Orthonormal columns, as many, that span the given ones.
[[nodiscard]] Matrix orthonormalised(Matrix columns);

[[nodiscard]] bool is_positive_definite(Matrix symmetric);

class LuFactors {
 public:
  explicit LuFactors(Matrix square);

  // Not finite if the matrix is singular.
  [[nodiscard]] Matrix solve(Matrix right_sides) const;
  [[nodiscard]] double log_determinant() const;

 private:
  Matrix factors_;
  std::vector<int> pivots_;
};

// The least-squares solution of least norm, from normal equations that may be singular.
[[nodiscard]] Vector solve_normal_equations(const Matrix& gram, const Vector& right_side);

}  // namespace composcan::stats
