#include "stats/design.h"

#include <cmath>

namespace composcan::stats {

Matrix design_columns(const std::vector<Covariate>& covariates, Index n_samples, Index first_level) {
  Matrix columns(n_samples, 0);
  for (const Covariate& covariate : covariates) {
    if (!covariate.categorical()) append_columns(columns, covariate.values);
    for (Index level = first_level; level < std::ssize(covariate.levels); ++level) {
      append_columns(columns, Vector((covariate.values.array() == static_cast<double>(level)).cast<double>()));
    }
  }
  return columns;
}

Matrix orthonormal_basis(const Matrix& columns) {
  // A column is dependent when what is left of it is rounding: of its spread in a text file, or of its size in a
  // double.
  constexpr double kShareOfSpread = 1e-6;
  constexpr double kShareOfSize = 1e-13;
  const Index n = columns.rows();
  Matrix basis(n, columns.cols() + 1);
  basis.col(0).setConstant(1 / std::sqrt(static_cast<double>(n)));
  Index rank = 1;
  for (Index k = 0; k < columns.cols(); ++k) {
    const auto column = columns.col(k);
    Vector rest = column.array() - column.mean();
    const double negligible = kShareOfSpread * rest.norm() + kShareOfSize * column.norm();
    for (int pass = 0; pass < 2; ++pass)
      rest -= matrix_product(basis.leftCols(rank), cross_product(basis.leftCols(rank), rest));
    if (rest.norm() > negligible) basis.col(rank++) = rest.normalized();
  }
  return basis.leftCols(rank);
}

}  // namespace composcan::stats
