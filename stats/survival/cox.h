#pragma once

// hazard = h0(t) exp(X beta + b), where b ~ N(0, V) is optional.
// A covariance V, or a kernel, is given whole, or as factors F with fewer columns than rows, which stand for F F'.

#include "stats/design.h"
#include "stats/ratio_estimate.h"
#include "stats/survival/partial_likelihood.h"
#include "support/error.h"

namespace composcan::stats {

class NoConvergence : public Error {
 public:
  using Error::Error;
};

struct CoxFit {
  Vector beta;
  Vector standard_errors;     // NaN where beta only stands for an infinite coefficient
  Vector a;                   // b = V a or F a, so that V is never inverted
  Vector residuals;           // observed less expected deaths; b = V residuals
  double log_likelihood = 0;  // penalised by b' V^-1 b / 2
  double integrated = 0;      // Laplace's approximation: less log det(I + W V) / 2

  // Of the last column. NaN if its coefficient is infinite, as that of a category without events is.
  [[nodiscard]] RatioEstimate last_hazard_ratio() const;
};

// The columns to fit: those that the baseline hazards and the columns before them do not account for.
[[nodiscard]] std::vector<Index> informative_columns(const Matrix& x, const Outcomes& outcomes);
[[nodiscard]] Matrix cox_columns(const std::vector<Covariate>& covariates, const Outcomes& outcomes);

// V is empty for the ordinary model. Throws NoConvergence.
[[nodiscard]] CoxFit fit_cox(const Outcomes& outcomes, const Matrix& x, const Matrix& v = {});

// Of beta = 0 for all columns of x. With indicators of groups it is the log-rank test.
[[nodiscard]] double score_test_log_p(const Outcomes& outcomes, const Matrix& x);

// Grambsch and Therneau's score tests of a coefficient that changes with 1 - S(t), as R's cox.zph has them.
struct ProportionalHazards {
  double last_log_p = std::nan("");    // of the last column
  double global_log_p = std::nan("");  // of all columns with a finite coefficient
};
[[nodiscard]] ProportionalHazards test_proportional_hazards(const Outcomes& outcomes, const Matrix& x,
                                                            const CoxFit& fit);

struct KernelCoxFit : CoxFit {
  double variance = 0;
  bool at_lower_bound = false;  // the variance cannot be told from 0; the ranking of risks is still defined
};

// V = variance K, with the variance that maximises the integrated likelihood; variance x mean(diag K) is 1e-6 to 100.
[[nodiscard]] KernelCoxFit fit_kernel_cox(const Outcomes& outcomes, const Matrix& x, const Matrix& kernel);

}  // namespace composcan::stats
