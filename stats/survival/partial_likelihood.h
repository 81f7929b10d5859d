#pragma once

#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

struct Outcome {
  double time = 0;
  bool died = false;
};

using Outcomes = std::vector<Outcome>;

// Cox's partial likelihood with Efron's ties, as a function of the linear predictor eta. The samples must come in
// order of falling time, so that every risk set is a leading run of them.
class PartialLikelihood {
 public:
  explicit PartialLikelihood(Outcomes outcomes);

  // Moves to eta and returns the log-likelihood there.
  double evaluate(const Vector& eta);

  [[nodiscard]] const Vector& gradient() const { return gradient_; }

  // W X for the negative Hessian W, in O(n) a column.
  [[nodiscard]] Matrix information_times(const Matrix& x) const;

 private:
  // The samples of one time. With m deaths, the h-th has the total risk s = risk set - (h / m) deaths' risk.
  struct Time {
    Index first, end;
    int deaths;
    double inverse_squares[3];  // sum over h of (h / m)^k / s^2
  };

  Outcomes outcomes_;
  std::vector<Time> times_;
  Vector risk_;
  Vector expected_;  // deaths
  Vector gradient_;
};

// The order that PartialLikelihood wants.
[[nodiscard]] std::vector<Index> by_falling_time(const Outcomes& outcomes, std::vector<Index> samples);

[[nodiscard]] Outcomes outcomes_of(const Outcomes& outcomes, const std::vector<Index>& samples);

// Harrell's C: higher risk should mean earlier death. NaN without a comparable pair.
[[nodiscard]] double concordance(const Outcomes& outcomes, const Vector& risks);

}  // namespace composcan::stats
