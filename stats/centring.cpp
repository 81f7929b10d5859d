#include "stats/centring.h"

#include "stats/linear_algebra.h"
#include "support/parallel.h"

namespace composcan::stats {

std::pair<Matrix, Vector> unit_residuals(const Matrix& columns, const Matrix& basis) {
  Matrix residuals = columns.cols() > 0 ? residuals_of(columns, basis) : columns;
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
  w -= basis * (basis.transpose() * w) / 2;
  Matrix left(basis.rows(), 2 * basis.cols());
  Matrix right(left.rows(), left.cols());
  left << basis, w;
  right << w, basis;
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
