#include "stats/matrix.h"

namespace composcan {

Matrix matrix_product(const MatrixView& a, const MatrixView& b) { return a * b; }
Matrix cross_product(const MatrixView& a, const MatrixView& b) { return a.transpose() * b; }
Matrix cross_product(const MatrixView& a) { return cross_product(a, a); }
Matrix outer_product(const MatrixView& a, const MatrixView& b) { return a * b.transpose(); }

Matrix scaled_columns(Matrix a, const Vector& scales) {
  for (Index k = 0; k < a.cols(); ++k) a.col(k) *= scales[k];
  return a;
}

Matrix scaled_rows(Matrix a, const Vector& scales) {
  for (Index k = 0; k < a.cols(); ++k) a.col(k).array() *= scales.array();
  return a;
}

Vector column_squares(const MatrixView& a) { return a.colwise().squaredNorm(); }
Vector row_squares(const MatrixView& a) { return a.rowwise().squaredNorm(); }

void append_columns(Matrix& a, const MatrixView& more) {
  if (more.cols() == 0) return;
  a.conservativeResize(more.rows(), a.cols() + more.cols());
  a.rightCols(more.cols()) = more;
}

Matrix side_by_side(Matrix left, const MatrixView& right) {
  append_columns(left, right);
  return left;
}

}  // namespace composcan
