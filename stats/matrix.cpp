#include "stats/matrix.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace composcan {
namespace {

template <class Indices>
Matrix gather_rows(const MatrixView& a, const Indices& rows) {
  Matrix chosen(std::ssize(rows), a.cols());
  for (Index k = 0; k < a.cols(); ++k) {
    for (Index i = 0; i < chosen.rows(); ++i) chosen(i, k) = a(rows[i], k);
  }
  return chosen;
}

}  // namespace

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

Matrix divided_rows(Matrix a, const Vector& divisors) {
  for (Index k = 0; k < a.cols(); ++k) a.col(k).array() /= divisors.array();
  return a;
}

Matrix minus_column(Matrix a, const Vector& column) {
  for (Index k = 0; k < a.cols(); ++k) a.col(k) -= column;
  return a;
}

Vector column_squares(const MatrixView& a) { return a.colwise().squaredNorm(); }
Vector row_squares(const MatrixView& a) { return a.rowwise().squaredNorm(); }
Vector row_totals(const MatrixView& a) { return a.rowwise().sum(); }

Matrix centred_columns(Matrix a) {
  for (Index k = 0; k < a.cols(); ++k) a.col(k).array() -= a.col(k).mean();
  return a;
}

Matrix unit_columns(Matrix a) {
  for (Index k = 0; k < a.cols(); ++k) a.col(k) /= a.col(k).norm();
  return a;
}

Matrix pairwise_gaps(const Vector& x) {
  Matrix gaps(x.size(), x.size());
  for (Index j = 0; j < x.size(); ++j) gaps.col(j) = (x.array() - x[j]).abs();
  return gaps;
}

Vector inverse_roots(Vector x, double floor) {
  for (double& value : x) value = value > floor ? 1 / std::sqrt(value) : 0;
  return x;
}

void append_columns(Matrix& a, const MatrixView& more) {
  if (more.cols() == 0) return;
  a.conservativeResize(more.rows(), a.cols() + more.cols());
  a.rightCols(more.cols()) = more;
}

Matrix side_by_side(Matrix left, const MatrixView& right) {
  append_columns(left, right);
  return left;
}

Vector select_entries(const Vector& x, const std::vector<Index>& entries) {
  Vector chosen(std::ssize(entries));
  for (Index i = 0; i < chosen.size(); ++i) chosen[i] = x[entries[i]];
  return chosen;
}

Matrix select_rows(const MatrixView& a, const std::vector<Index>& rows) { return gather_rows(a, rows); }
Matrix select_rows(const MatrixView& a, std::span<const int> rows) { return gather_rows(a, rows); }

Matrix select_columns(const MatrixView& a, const std::vector<Index>& columns) {
  return select_block(a, index_range(a.rows()), columns);
}

Matrix select_block(const MatrixView& a, const std::vector<Index>& rows, const std::vector<Index>& columns) {
  Matrix chosen(std::ssize(rows), std::ssize(columns));
  for (Index k = 0; k < chosen.cols(); ++k) {
    for (Index i = 0; i < chosen.rows(); ++i) chosen(i, k) = a(rows[i], columns[k]);
  }
  return chosen;
}

std::vector<Index> index_range(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<Index> indices_where(Index count, const std::function<bool(Index)>& passes) {
  std::vector<Index> indices = index_range(count);
  std::erase_if(indices, [&](Index i) { return !passes(i); });
  return indices;
}

std::vector<Index> sorted_by_key(std::vector<Index> indices, const Vector& keys) {
  std::ranges::stable_sort(indices, {}, [&](Index i) { return keys[i]; });
  return indices;
}

std::vector<Index> ascending_order(const Vector& keys) {
  return sorted_by_key(indices_where(keys.size(), [&](Index i) { return !std::isnan(keys[i]); }), keys);
}

}  // namespace composcan
