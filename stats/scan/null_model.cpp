#include "stats/scan/null_model.h"

#include "stats/centring.h"

namespace composcan::stats {

NullModel::NullModel(const Traits& traits, SharedCovariance covariance)
    : traits_(traits),
      covariance_(std::move(covariance)),
      method_(choose_method(traits.phenotypes(), covariance_->kind())),
      space_(traits.basis(), method_.by_carriers) {
  space_.set_ancestry(covariance_->ancestry());
}

TraitBlock NullModel::whitened(const Matrix& values) const {
  TraitBlock block{.steps = Steps(values.cols())};
  std::tie(block.directions, block.lengths) = unit_residuals(values, space_.basis);
  if (!covariance_->is_mixed() || values.cols() == 0) return block;
  const WhitenedTraits white = covariance_->whiten(block.directions);
  auto [directions, lengths] = unit_residuals(white.values, space_.basis);
  return {0, std::move(directions), white.steps,
          block.lengths.array() * (lengths.array() * white.error_factors.array())};
}

std::function<Vector(const Vector&)> NullModel::t_statistics(const Matrix& values) const {
  const TraitBlock block = whitened(values);
  return [this, steps = block.steps,
          solved = covariance_->solve_whitened(block.directions, block.steps)](const Vector& dosages) {
    const Vector r = residuals_of(dosages, space_.basis);
    const Matrix information = covariance_->information(r);
    Vector t = cross_product(solved, r);
    for (Index k = 0; k < t.size(); ++k) {
      const double rho = t[k] / std::sqrt(information(steps[k]));
      t[k] = rho * std::sqrt((degrees() - 1) / std::max(1 - rho * rho, 1e-12));
    }
    return t;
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
  append_columns(directions_, block.directions);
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
  return [&basis, rescaled, columns = side_by_side(y, basis)](const Vector& dosages, Splitting splitting) {
    return splitting_p(columns, residuals_of(dosages, basis).normalized(), rescaled, Shuffle::permute, splitting);
  };
}

void NullModel::pack_traits() {
  if (covariance_->is_mixed() && !steps_.empty()) {
    directions_ = residuals_of(covariance_->solve_whitened(directions_, steps_), space_.basis);
    space_.set_covariance(*covariance_, steps_);
  }
  space_.set_traits(directions_, gap_traits_);
  directions_ = Matrix();
}

}  // namespace composcan::stats
