#pragma once

#include "stats/covariance/covariance.h"
#include "stats/covariance/families.h"

namespace composcan::stats {

// Works along Phi's eigenvectors Q. There, with the eigenvalues s, values are independent with variances
// v = 1 + h2 (s - 1).
class MixedCovariance : public Covariance {
 public:
  [[nodiscard]] Steps fit(const Matrix& traits) const final { return best_steps(rotated(traits)); }
  [[nodiscard]] WhitenedTraits whiten(const Matrix& traits) const final;
  [[nodiscard]] Matrix solve(const Matrix& columns, const Steps& steps) const final;
  [[nodiscard]] Matrix solve_whitened(const Matrix& whitened, const Steps& steps) const final;
  [[nodiscard]] Matrix information(const Matrix& columns) const final;
  [[nodiscard]] double variance_ratio(const Vector& x, Index step) const final;

  // The restricted log-likelihood of each trait at its best step, summed, up to a constant.
  [[nodiscard]] double log_likelihood(const Matrix& traits) const;

 protected:
  [[nodiscard]] virtual Matrix rotated(const Matrix& columns) const = 0;    // Q' Y
  [[nodiscard]] virtual Matrix unrotated(const Matrix& columns) const = 0;  // Q Y

  void set_eigenvalues(const Vector& values);
  [[nodiscard]] Matrix inverse_variances(const Steps& steps) const;  // 1 / v

 private:
  [[nodiscard]] Matrix log_likelihoods(const Matrix& rotated_traits) const;
  [[nodiscard]] Steps best_steps(const Matrix& rotated_traits) const;
  [[nodiscard]] Vector error_factors(const Matrix& rotated_whitened, const Steps& steps) const;

  Matrix inverse_variances_;  // a column for each step
};

// (1 - alpha) Phi + alpha Phi_ij^2 / sqrt(Phi_ii Phi_jj). The square takes up what close kin share beyond their genes,
// such as a home or a cage.
[[nodiscard]] Matrix with_shared_environment(Matrix kinship, double alpha);

using SharedMixedCovariance = std::shared_ptr<const MixedCovariance>;

// Decomposes the whole matrix, on the space that the covariates' basis leaves.
[[nodiscard]] SharedMixedCovariance dense_covariance(Matrix kinship, double alpha, const Matrix& basis);

// For a Phi that is 0 between families. The covariates stay in the space, which matters little in a large cohort.
[[nodiscard]] SharedMixedCovariance family_covariance(const Families& families, double alpha);

using CovarianceAtAlpha = std::function<SharedMixedCovariance(double alpha)>;

struct KinshipFit {
  double alpha = 0;
  Steps steps;
};

// The alpha under which `profile` is likeliest, and the heritabilities of `traits` under it.
[[nodiscard]] KinshipFit fit_kinship(const CovarianceAtAlpha& covariance_at, const std::vector<double>& alphas,
                                     const Matrix& profile, const Matrix& traits);

}  // namespace composcan::stats
