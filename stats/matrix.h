#pragma once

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

[[nodiscard]] Vector column_squares(const MatrixView& a);
[[nodiscard]] Vector row_squares(const MatrixView& a);

void append_columns(Matrix& a, const MatrixView& more);
[[nodiscard]] Matrix side_by_side(Matrix left, const MatrixView& right);

}  // namespace composcan
