#include "stats/association/weighted_codak.h"

#include <algorithm>

#include "stats/association/test_design.h"
#include "stats/composition/distances.h"
#include "stats/composition/kernels.h"
#include "stats/maximise.h"
#include "stats/quantiles.h"

namespace composcan::stats {

WeightedCodak::WeightedCodak(const Matrix& positive_composition, const Covariate& predictor)
    : features_(predictor_features(predictor, orthonormal_basis(Matrix(positive_composition.rows(), 0)))),
      betas_(positive_composition.cols()) {
  const Matrix p = divided_rows(positive_composition, row_totals(positive_composition));
  logs_ = p.array().log();
  for (Index type = 0; type < p.cols(); ++type) {
    const Vector log_rest = (-p.col(type).array()).log1p();
    betas_[type] = weighted_dcor(side_by_side(logs_.col(type), log_rest), Vector::Ones(2));
  }
}

Vector WeightedCodak::weights(double gamma) const {
  return (betas_ / betas_.maxCoeff()).array().pow(gamma).matrix().normalized();
}

double WeightedCodak::best_gamma() const {
  const std::vector<double> grid{0, 1, 2, 3, 5, 7, 10, 14, 20, 28, 40, 55, 75, 100};
  std::vector<double> values(grid.size());
  std::ranges::transform(grid, values.begin(), [this](double gamma) { return dcor(gamma); });
  return refine_maximum(grid, values, 24, [this](double gamma) { return dcor(gamma); });
}

// The bandwidth here is the median of all n^2 distances. Where that is 0, as for a type that is mostly absent, the
// kernel's limit is 1 between equal samples and else 0.
double WeightedCodak::weighted_dcor(const Matrix& logs, const Vector& weights) const {
  const Matrix distances = euclidean_distances(
      scaled_columns(minus_column(logs, matrix_product(logs, weights) / weights.sum()), weights.cwiseSqrt()));
  const double bandwidth = std::max(quantile({distances.data(), distances.data() + distances.size()}, 0.5), 1e-9);
  const Matrix kernel = double_centred(exponential_kernel(distances, bandwidth, 1));
  const double norms = kernel.norm() * cross_product(features_).norm();
  return norms > 1e-6 * features_.squaredNorm()
             ? std::max(trace_form(features_, matrix_product(kernel, features_)) / norms, 0.0)
             : 0;
}

}  // namespace composcan::stats
