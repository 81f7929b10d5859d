#pragma once

// The mixed model: a trait's covariance is proportional to h2 Phi + (1 - h2) I, with a heritability h2 of its own.

#include "stats/matrix.h"

namespace composcan::stats {

// Phi's eigenvectors Q and eigenvalues s on the space that the covariates leave. Along Q, a trait's values are
// independent, with variances v = 1 + h2 (s - 1).
class KinshipSpace {
 public:
  // Heritabilities are steps of 0.025 from 0 to 0.95, so that traits share the cost of a variant's sum r^2 / v.
  static constexpr Index kHeritabilities = 39;
  [[nodiscard]] static double heritability(Index step) { return 0.025 * static_cast<double>(step); }

  KinshipSpace(Matrix kinship, const Matrix& basis);

  [[nodiscard]] const Eigen::MatrixXf& vectors() const { return vectors_; }
  [[nodiscard]] const Matrix& inverse_variances() const { return inverse_variances_; }  // 1 / v for each step

  [[nodiscard]] Matrix rotated(const Matrix& columns) const;    // Q' Y
  [[nodiscard]] Matrix unrotated(const Matrix& columns) const;  // Q Y

  // The restricted log-likelihood, up to a constant, of each rotated trait (column) at each step (row).
  [[nodiscard]] Matrix log_likelihoods(const Matrix& rotated_traits) const;

  // The best step for each.
  [[nodiscard]] std::vector<Index> fit(const Matrix& rotated_traits) const;

 private:
  Eigen::MatrixXf vectors_;
  Matrix inverse_variances_;
};

// (1 - alpha) Phi + alpha Phi_ij^2 / sqrt(Phi_ii Phi_jj). The square takes up what close kin share beyond their genes,
// such as a home or a cage.
[[nodiscard]] Matrix with_shared_environment(Matrix kinship, double alpha);

struct KinshipFit {
  double alpha = 0;
  Vector heritabilities;
};

// Of the given values of alpha, the one with the largest summed likelihood of `profile`; and under it, the
// heritabilities of `traits`.
[[nodiscard]] KinshipFit fit_kinship(const Eigen::MatrixXf& kinship, const std::vector<double>& alphas,
                                     const Matrix& basis, const Matrix& profile, const Matrix& traits);

}  // namespace composcan::stats
