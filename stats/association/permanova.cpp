#include "stats/association/permanova.h"

#include "stats/centring.h"
#include "stats/linear_algebra.h"
#include "support/error.h"

namespace composcan::stats {

AssociationResult permanova(const Matrix& distances, const TestDesign& design, const PermutationOptions& options) {
  const Index n = design.n();
  const Matrix basis = orthonormal_basis(design_columns(design.covariates, n));
  const Matrix effect = unit_columns(predictor_features(design.predictor, basis));
  const Index k = effect.cols();
  const Index residual_degrees = n - basis.cols() - k;
  if (residual_degrees < 1)
    throw Error("{} samples are too few for '{}' and its covariates. Use fewer of them.", n, design.predictor.name);

  const Matrix gower = gower_matrix(distances, basis);
  const double adjusted_total = gower.trace();
  const double explained = trace_form(effect, matrix_product(gower, effect));
  const double pseudo_f =
      explained / static_cast<double>(k) / ((adjusted_total - explained) / static_cast<double>(residual_degrees));

  // Permuting the model's columns in place of G's rows gives the same sums. SS / (SS + SSres) orders as F does.
  const Matrix features = side_by_side(effect, basis.rightCols(basis.cols() - 1));
  const auto share = [=](const MatrixView& x, const MatrixView& gx) {
    return trace_form(x.leftCols(k), gx.leftCols(k)) /
           (adjusted_total - trace_form(x.rightCols(x.cols() - k), gx.rightCols(x.cols() - k)));
  };
  const Scheme scheme = permutation_scheme(design);
  std::function<void(Eigen::Ref<Matrix>)> tidy;
  if (!scheme.permutes) tidy = [](Eigen::Ref<Matrix> x) { x = orthonormalised(centred_columns(x)); };
  const double total = distances.squaredNorm() / (2.0 * static_cast<double>(n));
  return {pseudo_f,
          {{"r2", explained / total}},
          permutation_test(scheme.blocks, quadratic_statistic(gower, features, share, tidy), options)};
}

}  // namespace composcan::stats
