#include "stats/traits/traits.h"

#include "stats/centring.h"
#include "stats/distributions/kernel_spectrum.h"
#include "stats/low_rank.h"
#include "stats/normal_scores.h"
#include "stats/survival/null_cox.h"
#include "stats/traits/adjusted_distance.h"
#include "stats/traits/anchors.h"
#include "support/error.h"

namespace composcan::stats {

Mixtures Mixtures::of_columns(const Matrix& columns) {
  return {columns.colwise().normalized(), Vector(column_squares(columns).cwiseSqrt()).asDiagonal()};
}

Matrix Mixtures::columns() const {
  return mixing.size() > 0 ? matrix_product(unit_inputs, mixing) : Matrix(unit_inputs.rows(), 0);
}

Traits::Traits(const Phenotypes& phenotypes, std::vector<Covariate> covariates, Index n_samples)
    : phenotypes_(phenotypes),
      covariates_(std::move(covariates)),
      basis_(orthonormal_basis(design_columns(covariates_, n_samples))) {}

template <class Value, class Compute>
const Value& Traits::once(std::map<std::size_t, Value>& known, std::size_t source, Compute compute) const {
  const std::scoped_lock lock(mutex_);
  if (!known.contains(source)) known.emplace(source, compute());
  return known.at(source);
}

void Traits::require_variation(std::size_t source, double size) const {
  if (size > 1e-7 * distances(source).matrix.norm()) return;
  throw Error(
      "The distance '{}' does not vary between pairs of samples once the covariates are taken out, so there is "
      "nothing to test. Check the matrix and the covariates.",
      phenotypes_.distances.name_of(source));
}

Matrix Traits::adjusted_distance(std::size_t source) const {
  Matrix adjusted = stats::adjusted_distance(distances(source).matrix, covariates_, basis_);
  require_variation(source, adjusted.norm());
  return adjusted;
}

Matrix Traits::kernel(std::size_t source) const {
  Matrix k = gower_matrix(distances(source).matrix, basis_);
  const auto degrees = static_cast<double>(basis_.rows() - basis_.cols());
  require_variation(source, std::sqrt(k.squaredNorm() - std::pow(k.trace(), 2) / degrees));
  return k;
}

const Matrix& Traits::axes(std::size_t source) const {
  return once(axes_, source, [&] {
    const Matrix& coordinates = distances(source).coordinates;
    if (coordinates.size() > 0 &&
        (distances(source).is_anchored() || std::min(coordinates.rows(), coordinates.cols()) < kLargeMatrix)) {
      const Matrix residuals = residuals_of(coordinates, basis_);
      if (distances(source).is_anchored()) require_variation(source, residuals.squaredNorm());
      return axes_of_points(residuals);
    }
    return positive_axes(basis_.rows() < kLargeMatrix ? largest_eigenpairs(kernel(source), kMostAxes)
                                                      : leading_eigenpairs(source));
  });
}

Matrix Traits::tested_axes(std::size_t source) const {
  constexpr double kVarianceLeftOut = 0.003;
  return distances(source).is_anchored() ? axes(source).leftCols(count_influential(axes(source), kVarianceLeftOut))
                                         : axes(source);
}

const Vector& Traits::row_effects(std::size_t source) const {
  return once(row_effects_, source, [&] {
    return distances(source).is_anchored() ? anchored_row_effects(distances(source), covariates_, basis_)
                                           : row_sums(adjusted_distance(source));
  });
}

const Vector& Traits::kernel_diagonal(std::size_t source) const {
  return once(diagonals_, source, [&]() -> Vector {
    if (!distances(source).is_anchored()) return kernel(source).diagonal();
    return row_squares(residuals_of(distances(source).coordinates, basis_)) + distances(source).remainders;
  });
}

const Vector& Traits::spread(std::size_t source) const {
  return once(spreads_, source, [&]() -> Vector {
    // A sample that the covariates fit exactly, as the only one of its category, has no residual whatever its score.
    const Eigen::ArrayXd left = 1 - row_squares(basis_).array();
    return normal_scores((left > 1e-9).select(kernel_diagonal(source).array() / left, 0));
  });
}

const NullCox& Traits::null_cox() const {
  return *once(null_cox_, 0, [&] {
    try {
      return std::make_shared<const NullCox>(phenotypes_.survival->outcomes, basis_);
    } catch (const NoConvergence& cause) {
      throw Error("The Cox model of the covariates cannot be fitted, as {}. Use fewer covariates, with --covar-name.",
                  cause.what());
    }
  });
}

Matrix Traits::profile_inputs() const {
  if (phenotypes_.survival) return null_cox().martingale_residuals();
  const LineageTraits& lineages = phenotypes_.lineages;
  if (lineages.n_tested > 0) return lineages.values.leftCols(lineages.n_tested);
  Matrix scores(basis_.rows(), 0);
  for (std::size_t source = 0; source < phenotypes_.distances.sources().size(); ++source) {
    const Index count = std::min({Index{32}, std::max<Index>(basis_.rows() / 10, 1), axes(source).cols()});
    append_columns(scores, normal_scores(axes(source).leftCols(count)));
  }
  return scores(Eigen::all, distinct_columns(scores));
}

// Rare and common types weigh alike, and the ridge silences the directions that shares summing to 1 leave empty.
const Mixtures& Traits::profile() const {
  return once(profile_, 0, [&] {
    Mixtures profile{unit_residuals(profile_inputs(), basis_).first};
    if (profile.unit_inputs.cols() == 0) return profile;
    const Matrix axes = axes_of_points(profile.unit_inputs);  // U S
    if (axes.cols() == 0) return profile;
    const Eigen::ArrayXd squares = column_squares(axes);
    profile.mixing = scaled_columns(cross_product(profile.unit_inputs, axes),
                                    (squares * (squares + kProfileRidge).sqrt()).inverse());
    return profile;
  });
}

const Eigensystem& Traits::leading_eigenpairs(std::size_t source) const {
  return once(leading_, source, [&] { return stats::leading_eigenpairs(kernel(source), 3 * kMostAxes, 3); });
}

}  // namespace composcan::stats
