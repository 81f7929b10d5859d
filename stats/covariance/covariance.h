#pragma once

// The mixed model: a trait's covariance is proportional to h2 Phi + (1 - h2) I, with a heritability h2 of its own.

#include <functional>

#include "stats/covariance/families.h"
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
  // For a Phi that is 0 between families. Each is decomposed alone, and its members' places become those of its
  // eigenvectors. The covariates stay in the space, which matters little in a large cohort.
  KinshipSpace(const Families& families, double alpha);

  struct Family {
    Eigen::MatrixXf vectors;
  };
  [[nodiscard]] bool has_families() const { return vectors_.size() == 0; }
  [[nodiscard]] const std::vector<Family>& families() const { return families_; }
  [[nodiscard]] const std::vector<Index>& related() const { return related_; }  // their members, family by family

  [[nodiscard]] const Eigen::MatrixXf& vectors() const { return vectors_; }
  [[nodiscard]] const Matrix& inverse_variances() const { return inverse_variances_; }  // 1 / v for each step

  // The last few eigenvectors, if their eigenvalues stand out: the axes of ancestry, or the largest families. A space
  // of families has none, as its cohort has its ancestry among the covariates.
  [[nodiscard]] Matrix ancestry() const { return vectors_.rightCols(n_ancestral_).cast<double>(); }

  [[nodiscard]] Matrix rotated(const Matrix& columns) const;    // Q' Y
  [[nodiscard]] Matrix unrotated(const Matrix& columns) const;  // Q Y

  // The restricted log-likelihood, up to a constant, of each rotated trait (column) at each step (row).
  [[nodiscard]] Matrix log_likelihoods(const Matrix& rotated_traits) const;

  // The best step for each.
  [[nodiscard]] std::vector<Index> fit(const Matrix& rotated_traits) const;

  // For each whitened and rotated trait: the factor on the standard error of its correlations. It is 1
  // unless the best heritability lies beyond the last step, as when duplicates have nearly the same composition.
  [[nodiscard]] Vector error_factors(const Matrix& whitened, const std::vector<Index>& steps) const;

 private:
  void set_eigenvalues(const Vector& values);
  [[nodiscard]] Matrix turned_by_family(Matrix columns, bool back) const;

  std::vector<Family> families_;
  std::vector<Index> related_;
  Eigen::MatrixXf vectors_;
  Index n_ancestral_ = 0;
  Matrix inverse_variances_;
};

// (1 - alpha) Phi + alpha Phi_ij^2 / sqrt(Phi_ii Phi_jj). The square takes up what close kin share beyond their genes,
// such as a home or a cage.
[[nodiscard]] Matrix with_shared_environment(Matrix kinship, double alpha);

[[nodiscard]] inline KinshipSpace dense_space(const Eigen::MatrixXf& kinship, double alpha, const Matrix& basis) {
  return {with_shared_environment(kinship.cast<double>(), alpha), basis};
}

struct KinshipFit {
  double alpha = 0;
  Vector heritabilities;
};

// Of the given values of alpha, the one with the largest summed likelihood of `profile`; and under it, the
// heritabilities of `traits`.
[[nodiscard]] KinshipFit fit_kinship(const std::function<KinshipSpace(double alpha)>& space_at,
                                     const std::vector<double>& alphas, const Matrix& profile, const Matrix& traits);

}  // namespace composcan::stats
