#include "stats/covariance/mixed_covariance.h"

#include <algorithm>
#include <cmath>

#include "support/parallel.h"

namespace composcan::stats {

void MixedCovariance::set_eigenvalues(const Vector& values) {
  inverse_variances_.resize(values.size(), kHeritabilitySteps);
  for (Index step = 0; step < kHeritabilitySteps; ++step)
    inverse_variances_.col(step) = (1 + heritability_of(step) * (values.array() - 1)).inverse();
}

Matrix MixedCovariance::inverse_variances(const Steps& steps) const { return inverse_variances_(Eigen::all, steps); }

Matrix MixedCovariance::log_likelihoods(const Matrix& rotated_traits) const {
  const auto m = static_cast<double>(inverse_variances_.rows());
  const Matrix squares = cross_product(inverse_variances_, rotated_traits.cwiseAbs2());
  const Vector log_determinants = inverse_variances_.array().log().colwise().sum();
  return ((-m * squares.array().max(1e-300).log()).colwise() + log_determinants.array()) / 2;
}

double MixedCovariance::log_likelihood(const Matrix& traits) const {
  return traits.cols() > 0 ? log_likelihoods(rotated(traits)).colwise().maxCoeff().sum() : 0;
}

Steps MixedCovariance::best_steps(const Matrix& rotated_traits) const {
  Matrix values = log_likelihoods(rotated_traits);
  values.row(0).array() += 1e-3;  // with no relatives in Phi, the steps differ by rounding alone
  Steps steps(values.cols());
  for (Index k = 0; k < values.cols(); ++k) values.col(k).maxCoeff(&steps[k]);
  return steps;
}

// Genotypes have the variances s, so a correlation with the trait w has the variance sum(w^2 s / v) / sum(s / v). At
// the likelihood's maximum that is 1 / m, as the tests assume.
Vector MixedCovariance::error_factors(const Matrix& rotated_whitened, const Steps& steps) const {
  constexpr Index kLast = kHeritabilitySteps - 1;
  const Vector shares = 1 - (1 - heritability_of(kLast)) * inverse_variances_.col(kLast).array();  // h2 s / v
  return Vector::NullaryExpr(rotated_whitened.cols(), [&](Index k) {
    if (steps[k] < kLast) return 1.0;
    return std::sqrt(std::max(rotated_whitened.col(k).normalized().cwiseAbs2().dot(shares) / shares.mean(), 1.0));
  });
}

WhitenedTraits MixedCovariance::whiten(const Matrix& traits) const {
  Matrix y = rotated(traits);
  const Steps steps = best_steps(y);
  y.array() *= inverse_variances(steps).array().sqrt();
  return {unrotated(y), steps, error_factors(y, steps)};
}

Matrix MixedCovariance::solve(const Matrix& columns, const Steps& steps) const {
  return unrotated(Covariance::solve(rotated(columns), steps).cwiseProduct(inverse_variances(steps)));
}

Matrix MixedCovariance::solve_whitened(const Matrix& whitened, const Steps& steps) const {
  const Matrix y = rotated(whitened);
  return unrotated(
      scaled_columns(y.array() * inverse_variances(steps).array().sqrt(), error_factors(y, steps).cwiseInverse()));
}

Matrix MixedCovariance::information(const Matrix& columns) const {
  return cross_product(inverse_variances_, rotated(columns).cwiseAbs2());
}

double MixedCovariance::variance_ratio(const Vector& x, Index step) const {
  const Vector squares = rotated(x).cwiseAbs2();
  return squares.cwiseQuotient(inverse_variances_.col(step)).sum() / squares.sum();
}

Matrix with_shared_environment(Matrix kinship, double alpha) {
  if (alpha == 0) return kinship;
  const Eigen::ArrayXd scales = kinship.diagonal().array().max(1e-12).rsqrt();
  for (Index j = 0; j < kinship.cols(); ++j)
    kinship.col(j).array() *= 1 - alpha + alpha * scales[j] * scales * kinship.col(j).array();
  return kinship;
}

KinshipFit fit_kinship(const CovarianceAtAlpha& covariance_at, const std::vector<double>& alphas, const Matrix& profile,
                       const Matrix& traits) {
  std::vector<std::pair<double, KinshipFit>> fits(alphas.size());
  parallel_for(std::ssize(alphas), [&](Index a) {
    const SharedMixedCovariance covariance = covariance_at(alphas[a]);
    fits[a] = {covariance->log_likelihood(profile), {alphas[a], traits.cols() > 0 ? covariance->fit(traits) : Steps()}};
  });
  return std::ranges::max(fits, {}, &std::pair<double, KinshipFit>::first).second;
}

}  // namespace composcan::stats
