#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <Eigen/Core>

namespace composcan {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

struct NamedColumns {
  std::vector<std::string> names;
  Matrix values;
};

// Eigen compiles a product anew for each type of operand, which is slow. Outside the hottest loops, use these.
using MatrixView = Eigen::Ref<const Matrix>;
[[nodiscard]] Matrix matrix_product(const MatrixView& a, const MatrixView& b);  // A B
[[nodiscard]] Matrix cross_product(const MatrixView& a, const MatrixView& b);   // A' B
[[nodiscard]] Matrix cross_product(const MatrixView& a);                        // A' A
[[nodiscard]] Matrix outer_product(const MatrixView& a, const MatrixView& b);   // A B'
[[nodiscard]] Matrix scaled_columns(Matrix a, const Vector& scales);            // A diag(s)
[[nodiscard]] Matrix scaled_rows(Matrix a, const Vector& scales);               // diag(s) A
[[nodiscard]] Matrix divided_rows(Matrix a, const Vector& divisors);            // diag(d)^-1 A
[[nodiscard]] Matrix minus_column(Matrix a, const Vector& column);              // A - c 1'

[[nodiscard]] Vector column_squares(const MatrixView& a);
[[nodiscard]] Vector row_squares(const MatrixView& a);
[[nodiscard]] Vector row_totals(const MatrixView& a);

[[nodiscard]] Matrix centred_columns(Matrix a);       // each less its mean
[[nodiscard]] Matrix unit_columns(Matrix a);          // each divided by its length
[[nodiscard]] Matrix pairwise_gaps(const Vector& x);  // |x_i - x_j|
// 1 / sqrt(x) where x is above the floor, and 0 elsewhere.
[[nodiscard]] Vector inverse_roots(Vector x, double floor);

void append_columns(Matrix& a, const MatrixView& more);
[[nodiscard]] Matrix side_by_side(Matrix left, const MatrixView& right);

// Copies of the listed entries, rows or columns, in the order of the list.
[[nodiscard]] Vector select_entries(const Vector& x, const std::vector<Index>& entries);
[[nodiscard]] Matrix select_rows(const MatrixView& a, const std::vector<Index>& rows);
[[nodiscard]] Matrix select_rows(const MatrixView& a, std::span<const int> rows);
[[nodiscard]] Matrix select_columns(const MatrixView& a, const std::vector<Index>& columns);
[[nodiscard]] Matrix select_block(const MatrixView& a, const std::vector<Index>& rows,
                                  const std::vector<Index>& columns);

// 0 ... count - 1, or those of them that pass the test.
[[nodiscard]] std::vector<Index> index_range(Index count);
[[nodiscard]] std::vector<Index> indices_where(Index count, const std::function<bool(Index)>& passes);

// The indices by ascending keys[index]. Ties keep their order.
[[nodiscard]] std::vector<Index> sorted_by_key(std::vector<Index> indices, const Vector& keys);
// The same for the indices of all keys that are not NaN.
[[nodiscard]] std::vector<Index> ascending_order(const Vector& keys);

}  // namespace composcan
