#include "stats/traits/adjusted_distance.h"

#include "stats/centring.h"
#include "stats/linear_algebra.h"

namespace composcan::stats {

Matrix pair_residuals(const Matrix& distances, const std::vector<Covariate>& covariates) {
  const Index n = distances.rows();
  const Matrix x = design_columns(covariates, n, 0);
  const Index width = x.cols() + 1;
  // The design's rows for the pairs (0, j) ... (count - 1, j). All n^2 / 2 of them are never stored.
  const auto fill_design = [&](Index j, Index count, Matrix& design) {
    design.col(0).head(count).setOnes();
    for (Index c = 0; c < x.cols(); ++c) design.col(c + 1).head(count) = (x.col(c).head(count).array() - x(j, c)).abs();
  };

  std::vector<Matrix> strip_sums((n + kStrip - 1) / kStrip, Matrix::Zero(width + 1, width + 1));
  for_each_strip(n, [&](Index first, Index count) {
    Matrix design(n, width + 1);
    for (Index j = first; j < first + count; ++j) {
      fill_design(j, j, design);
      design.col(width).head(j) = distances.col(j).head(j);
      strip_sums[first / kStrip] += cross_product(design.topRows(j));
    }
  });
  Matrix sums = Matrix::Zero(width + 1, width + 1);
  for (const Matrix& part : strip_sums) sums += part;
  const Vector coefficients = solve_normal_equations(sums.topLeftCorner(width, width), sums.col(width).head(width));

  Matrix residuals = sample_matrix(n);
  for_each_strip(n, [&](Index first, Index count) {
    Matrix design(n, width);
    for (Index j = first; j < first + count; ++j) {
      fill_design(j, n, design);
      residuals.col(j) = distances.col(j) - matrix_product(design, coefficients);
      residuals(j, j) = 0;
    }
  });
  return residuals;
}

Vector split_row_effects(Matrix& hollow) {
  Vector effects = row_sums(hollow) / static_cast<double>(hollow.rows() - 2);
  add_row_effects(hollow, -effects);
  return effects;
}

Matrix adjusted_distance(const Matrix& distances, const std::vector<Covariate>& covariates, const Matrix& basis) {
  Matrix adjusted = pair_residuals(distances, covariates);
  Vector effects = split_row_effects(adjusted);
  effects = residuals_of(effects, basis);
  project_out(adjusted, basis);
  centre_off_diagonal(adjusted);
  split_row_effects(adjusted);
  add_row_effects(adjusted, effects);
  return adjusted;
}

}  // namespace composcan::stats
