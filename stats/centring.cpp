#include "stats/centring.h"

#include "stats/linear_algebra.h"
#include "support/parallel.h"

namespace composcan::stats {

template <class Columns>
Columns residuals_of(const Columns& x, const Matrix& basis) {
  Columns residuals = x;
  if (x.cols() > 0) residuals.noalias() -= basis * Columns(cross_product(basis, x));
  return residuals;
}
template Vector residuals_of(const Vector&, const Matrix&);
template Matrix residuals_of(const Matrix&, const Matrix&);

std::pair<Matrix, Vector> unit_residuals(const Matrix& columns, const Matrix& basis) {
  Matrix residuals = residuals_of(columns, basis);
  Vector lengths(columns.cols());
  for (Index k = 0; k < columns.cols(); ++k) {
    const double length = residuals.col(k).norm();
    const bool varies = length > 1e-8 * columns.col(k).norm();
    lengths[k] = varies ? length : std::nan("");
    residuals.col(k) /= varies ? length : std::numeric_limits<double>::infinity();
  }
  return {std::move(residuals), std::move(lengths)};
}

void add_row_effects(Matrix& m, const Vector& a) {
  parallel_for(m.cols(), [&](Index j) {
    m.col(j).array() += a.array() + a[j];
    m(j, j) = 0;
  });
}

void centre_off_diagonal(Matrix& m) {
  const auto n = static_cast<double>(m.rows());
  const double mean = (row_sums(m).sum() - m.trace()) / (n * (n - 1));
  add_row_effects(m, Vector::Constant(m.rows(), -mean / 2));
}

// R M R = M - Q W' - W Q', with W = M Q - Q (Q' M Q) / 2.
void project_out(Matrix& m, const Matrix& basis) {
  Matrix w = parallel_product(m, basis);
  w -= matrix_product(basis, cross_product(basis, w)) / 2;
  const Matrix left = side_by_side(basis, w);
  const Matrix right = side_by_side(w, basis);
  for_each_strip(m.cols(), [&](Index first, Index count) {
    m.middleCols(first, count).noalias() -= left * right.middleRows(first, count).transpose();
  });
}

Vector row_sums(const Matrix& m) {
  Vector sums(m.cols());
  parallel_for(m.cols(), [&](Index j) { sums[j] = m.col(j).sum(); });
  return sums;
}

Matrix gower_matrix(const Matrix& distances, const Matrix& basis) {
  Matrix gower = sample_matrix(distances.rows());
  parallel_for(gower.cols(), [&](Index j) { gower.col(j) = -0.5 * distances.col(j).array().square(); });
  project_out(gower, basis);
  return gower;
}

}  // namespace composcan::stats
