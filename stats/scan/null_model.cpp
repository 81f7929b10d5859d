#include "stats/scan/null_model.h"

#include "stats/centring.h"

namespace composcan::stats {

TraitBlock NullModel::add_traits(const Matrix& values) {
  TraitBlock block{static_cast<std::size_t>(directions_.cols())};
  std::tie(block.directions, block.lengths) = unit_residuals(values, space_.basis);
  if (values.cols() == 0) return block;
  for (Index first = 0; first + values.cols() <= directions_.cols(); ++first) {
    if (!((directions_.middleCols(first, values.cols()) - block.directions).array().abs() < 1e-12).all()) continue;
    block.first = first;
    return block;
  }
  directions_.conservativeResize(values.rows(), directions_.cols() + values.cols());
  directions_.rightCols(values.cols()) = block.directions;
  return block;
}

// A permuted residual is no longer free of the covariates, and is scaled by the length that they leave of it.
Permuter NullModel::permuter(const Matrix& y, ProjectionStatistic statistic) const {
  const Matrix& basis = space_.basis;
  const ProjectionStatistic rescaled = [count = y.cols(), of_y = std::move(statistic)](const Vector& projections) {
    thread_local Vector scaled;
    scaled = projections.head(count) /
             std::sqrt(std::max(1 - projections.tail(projections.size() - count).squaredNorm(), 1e-12));
    return of_y(scaled);
  };
  return [&basis, rescaled, columns = (Matrix(y.rows(), y.cols() + basis.cols()) << y, basis).finished()](
             const Vector& dosages, Random random) {
    return splitting_p(columns, residuals_of(dosages, basis).normalized(), rescaled, Shuffle::permute, random);
  };
}

void NullModel::pack_traits() {
  space_.traits = PackedColumns(directions_);
  directions_ = Matrix();
}

}  // namespace composcan::stats
