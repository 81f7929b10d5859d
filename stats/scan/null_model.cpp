#include "stats/scan/null_model.h"

#include "stats/centring.h"

namespace composcan::stats {

namespace {

// Each rotated column divided by the root of its variances.
Matrix scaled_down(const Matrix& rotated, const KinshipSpace& kinship, const std::vector<Index>& steps) {
  return rotated.cwiseProduct(kinship.inverse_variances()(Eigen::all, steps).cwiseSqrt());
}

// Whitened directions, rotated and whitened a second time, so that they can meet a residual that is not whitened.
Matrix facing_residuals(const Matrix& directions, const KinshipSpace& kinship, const std::vector<Index>& steps) {
  const Matrix rotated = kinship.rotated(directions);
  return scaled_down(rotated, kinship, steps) * kinship.error_factors(rotated, steps).cwiseInverse().asDiagonal();
}

}  // namespace

TraitBlock NullModel::whitened(const Matrix& values) const {
  TraitBlock block;
  std::tie(block.directions, block.lengths) = unit_residuals(values, space_.basis);
  if (!kinship_ || values.cols() == 0) return block;
  const Matrix rotated = kinship_->rotated(block.directions);
  block.steps = kinship_->fit(rotated);
  const Matrix white = scaled_down(rotated, *kinship_, block.steps);
  const auto [directions, lengths] = unit_residuals(kinship_->unrotated(white), space_.basis);
  block.directions = directions;
  block.lengths.array() *= lengths.array() * kinship_->error_factors(white, block.steps).array();
  return block;
}

std::function<Vector(const Vector&)> NullModel::t_statistics(const Matrix& values) const {
  TraitBlock block = whitened(values);
  if (kinship_) block.directions = facing_residuals(block.directions, *kinship_, block.steps);
  return [this, block = std::move(block)](const Vector& dosages) -> Vector {
    Vector r = residuals_of(dosages, space_.basis);
    Eigen::ArrayXd squares = Eigen::ArrayXd::Constant(block.size(), r.squaredNorm());
    if (kinship_) {
      r = kinship_->rotated(r);
      squares = Vector(kinship_->inverse_variances().transpose() * r.cwiseAbs2())(block.steps);
    }
    const Eigen::ArrayXd rho = (block.directions.transpose() * r).array() / squares.sqrt();
    return rho * ((degrees() - 1) / (1 - rho.square()).max(1e-12)).sqrt();
  };
}

TraitBlock NullModel::add_gap_trait(const Vector& values) {
  TraitBlock block = add_traits(values);
  gap_traits_.push_back(static_cast<Index>(block.first));
  return block;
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
             const Vector& dosages, Splitting splitting) {
    return splitting_p(columns, residuals_of(dosages, basis).normalized(), rescaled, Shuffle::permute, splitting);
  };
}

void NullModel::pack_traits() {
  if (kinship_ && !steps_.empty()) {
    directions_ = residuals_of(kinship_->unrotated(facing_residuals(directions_, *kinship_, steps_)), space_.basis);
    space_.set_kinship(*kinship_, steps_);
  }
  space_.set_traits(directions_, gap_traits_);
  directions_ = Matrix();
}

}  // namespace composcan::stats
