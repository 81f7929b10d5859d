#pragma once

#include "stats/loops/packed.h"
#include "stats/survival/cox.h"
#include "stats/survival/risk_set_loops.h"
#include "stats/survival/strata.h"

namespace composcan::stats {

// The Cox model without a variant, and what the score test of any variant needs of it.
class NullCox {
 public:
  // The basis is orthonormal, with the intercept first. The outcomes must outlive this. Throws NoConvergence.
  NullCox(const Outcomes& outcomes, const Matrix& basis);

  [[nodiscard]] const Vector& martingale_residuals() const { return martingale_; }
  [[nodiscard]] const Vector& expected_deaths() const { return expected_; }

  // The factor by which a score's variance exceeds its information, as with few events for each covariate; at least 1.
  [[nodiscard]] double excess_variance() const { return excess_variance_; }

  // For a group of variants r: the scores r' M, and the information that the covariates leave.
  struct Scores {
    LaneTotals score;
    LaneTotals variance;
  };
  [[nodiscard]] Scores scores(const LaneRow* group, std::vector<LaneTotals>& scratch,
                              InstructionSet set = instruction_set()) const;

  // The two-sided tail of a score that lies z standard deviations out, by a saddlepoint approximation. Each sample's
  // deaths are taken to be Poisson, so that the tail allows for few events among the carriers.
  [[nodiscard]] double saddlepoint_log_p(double z, const Vector& r) const;

  // The variant's hazard ratio in the full model. NaN if it has no finite one.
  [[nodiscard]] RatioEstimate fit(const Vector& r) const;

 private:
  void list_steps(const PartialLikelihood& likelihood);
  [[nodiscard]] double information_trace() const;

  const Outcomes& outcomes_;
  Strata strata_;
  Matrix covariates_;
  Vector martingale_;
  Vector expected_;
  PackedColumns columns_;  // M, and B with B B' = W X (X' W X)^-1 X' W
  std::vector<RiskStep> steps_;
  std::vector<RiskTime> times_;
  double excess_variance_ = 1;
};

}  // namespace composcan::stats
