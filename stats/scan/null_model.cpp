#include "stats/scan/null_model.h"

#include "stats/centring.h"
#include "stats/scan/hit_anatomy.h"

namespace composcan::stats {

namespace {

// Each rotated column divided by the root of its variances.
Matrix scaled_down(const Matrix& rotated, const KinshipSpace& kinship, const std::vector<Index>& steps) {
  return rotated.cwiseProduct(kinship.inverse_variances()(Eigen::all, steps).cwiseSqrt());
}

}  // namespace

TraitBlock NullModel::whitened(const Matrix& values) const {
  TraitBlock block;
  std::tie(block.directions, block.lengths) = unit_residuals(values, space_.basis);
  if (!kinship_ || values.cols() == 0) return block;
  const Matrix rotated = kinship_->rotated(block.directions);
  block.steps = kinship_->fit(rotated);
  const auto [directions, lengths] =
      unit_residuals(kinship_->unrotated(scaled_down(rotated, *kinship_, block.steps)), space_.basis);
  block.directions = directions;
  block.lengths.array() *= lengths.array();
  return block;
}

Vector NullModel::t_statistics(const Matrix& values, const Vector& dosages) const {
  if (!kinship_) return dosage_t_statistics(values, residuals_of(dosages, space_.basis), space_.basis);
  const TraitBlock block = whitened(values);
  const Matrix r = scaled_down(kinship_->rotated(dosages).replicate(1, values.cols()), *kinship_, block.steps);
  const Eigen::ArrayXd rho = r.colwise().normalized().cwiseProduct(kinship_->rotated(block.directions)).colwise().sum();
  return rho * ((degrees() - 1) / (1 - rho.square()).max(1e-12)).sqrt();
}

TraitBlock NullModel::add_traits(const Matrix& values) {
  TraitBlock block = whitened(values);
  block.first = directions_.cols();
  if (values.cols() == 0) return block;
  for (Index first = 0; first + values.cols() <= directions_.cols(); ++first) {
    if (!((directions_.middleCols(first, values.cols()) - block.directions).array().abs() < 1e-12).all()) continue;
    block.first = first;
    return block;
  }
  steps_.insert(steps_.end(), block.steps.begin(), block.steps.end());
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

// A whitened trait meets the whitened residual. Whitening it a second time lets it meet the residual as that is.
void NullModel::pack_traits() {
  if (kinship_ && !steps_.empty()) {
    directions_ = kinship_->unrotated(scaled_down(kinship_->rotated(directions_), *kinship_, steps_));
    std::vector<Index> distinct = steps_;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    for (const Index step : steps_)
      space_.variances_of_trait.push_back(std::ranges::find(distinct, step) - distinct.begin());
    space_.inverse_variances = PackedColumns(kinship_->inverse_variances()(Eigen::all, distinct));
    space_.rotation = PackedColumns(kinship_->vectors().cast<double>());
  }
  space_.traits = PackedColumns(directions_);
  directions_ = Matrix();
}

}  // namespace composcan::stats
