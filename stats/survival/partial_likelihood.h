#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// A sample is at risk after its entry and up to its time, and is compared only with those of its stratum.
struct Outcome {
  double time = 0;
  bool died = false;
  double entry = -std::numeric_limits<double>::infinity();
  int stratum = 0;
};
using Outcomes = std::vector<Outcome>;

// Cox's partial likelihood with Efron's ties, as a function of the linear predictor eta.
class PartialLikelihood {
 public:
  // A time of death. With m deaths, the h-th has the total risk s = risk set - (h / m) deaths' risk.
  struct Time {
    double time = 0;
    int deaths = 0;
    bool starts_stratum = false;
    double weight = 1;
    double inverse_squares[3] = {};  // sum over h of weight (h / m)^k / s^2
  };
  // The times at which a sample is at risk. The index after the last time stands for none.
  struct Span {
    std::uint32_t first = 0;  // which is its own time, if it died
    std::uint32_t end = 0;    // none if it stays to the end of its stratum
    bool died = false;
  };

  explicit PartialLikelihood(const Outcomes& outcomes);

  // Weighs each time's term of the likelihood, from the next evaluate() on.
  void weigh_times(const std::function<double(double time)>& weight_of);

  // Moves to eta and returns the log-likelihood there.
  double evaluate(const Vector& eta);

  // Observed less expected deaths: the martingale residuals.
  [[nodiscard]] const Vector& gradient() const { return gradient_; }
  [[nodiscard]] const Vector& expected() const { return expected_; }
  [[nodiscard]] const Vector& risks() const { return risk_; }  // up to a factor

  // W X for the negative Hessian W, in O(n) a column.
  [[nodiscard]] Matrix information_times(const Matrix& x) const;

  // Stratum by stratum, the latest first.
  [[nodiscard]] const std::vector<Time>& times() const { return times_; }
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }

 private:
  struct Sums {
    double at_risk = 0;
    double dying = 0;
  };

  // From a value for each sample to its sums at each time.
  void gather(const Vector& values, std::vector<Sums>& sums) const;
  // From terms for each time to each sample's risk times the sum of its terms, less `dying` at its own death.
  void spread(std::vector<Sums>& terms, Vector& out) const;

  std::vector<Time> times_;
  std::vector<Span> spans_;
  Vector risk_;
  Vector expected_;
  Vector gradient_;
};

[[nodiscard]] Outcomes outcomes_of(const Outcomes& outcomes, const std::vector<Index>& samples);

// The state of a Kaplan-Meier curve at a time when somebody entered, died or was censored. It ignores strata.
struct SurvivalStep {
  double time = 0;
  double survival = 1;      // just after it
  std::size_t at_risk = 0;  // just before it
  bool censored = false;    // somebody was
};
[[nodiscard]] std::vector<SurvivalStep> kaplan_meier(const Outcomes& outcomes);

// Harrell's C: higher risk should mean earlier death, among those at risk together. NaN without a comparable pair.
[[nodiscard]] double concordance(const Outcomes& outcomes, const Vector& risks);

}  // namespace composcan::stats
