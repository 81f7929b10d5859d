#pragma once

// The p-value of a score g' M, with the residuals M held fixed and the genotypes g permuted. It does not depend on how
// well the covariates were fitted, nor on the hazards being proportional.

#include "stats/survival/strata.h"

namespace composcan::stats {

class ScoreGuard {
 public:
  // The residuals are orthogonal to the basis, and sum to 0 in each stratum. The guarded test divides the score by
  // the root of a variance that is about sum weight r^2.
  ScoreGuard(const Vector& residuals, const Vector& weights, const Matrix& basis, const Outcomes& outcomes);

  struct Variant {
    const Vector& dosages;
    const Vector& r;                          // what the basis leaves of them
    const Eigen::VectorXf& fitted_variances;  // ResidualShape::variances
  };

  // The probability that the guarded test's |z| is as large, or twice the tail on the score's side if that is less.
  // A sample counts in proportion to its genotype's variance, so a variant that varies in just one ancestry or stratum
  // is judged against the residuals of those people.
  [[nodiscard]] double log_p(double score, double z, const Variant& variant) const;

 private:
  Strata strata_;
  Vector residuals_;
  Vector weighted_residuals_;
  Eigen::ArrayXi bins_;
  Eigen::ArrayXd corrections_;  // for the variance that fitting the covariates and the strata's means takes from r
};

}  // namespace composcan::stats
