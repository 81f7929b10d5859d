#pragma once

// Tail probabilities as natural logarithms, so that none is ever 0.

#include <cstdint>
#include <span>

#include "stats/cubic_table.h"

namespace composcan::stats {

[[nodiscard]] double log_normal_tail(double z);

// The z whose upper tail is exp(log_p).
[[nodiscard]] double normal_score(double log_p);

// Upper tail of the Pearson type III law with mean 0, variance 1 and skewness max(skew, 0).
[[nodiscard]] double log_pearson3_tail(double z, double skew);

// The same within 1e-6, and several times as fast where nearly all variants fall.
[[nodiscard]] double tabulated_log_pearson3_tail(double z, double skew);

// P(Binomial(trials, rate) >= successes)
[[nodiscard]] double log_binomial_tail(std::int64_t successes, std::int64_t trials, double rate);

// Two-sided t test.
class StudentTail {
 public:
  explicit StudentTail(double degrees_of_freedom);

  [[nodiscard]] double log_p(double t) const;

 private:
  [[nodiscard]] double exact_log_p(double t) const;

  double degrees_;
  CubicTable table_;
};

// Cauchy combination with equal weights (Liu and Xie 2020), each p capped at 0.999. One p is passed through.
[[nodiscard]] double log_cauchy_combination(std::span<const double> log_ps);

}  // namespace composcan::stats
