#pragma once

// Tail probabilities as natural logarithms, so that none is ever 0.

#include <cstdint>
#include <limits>

#include "stats/cubic_table.h"

namespace composcan::stats {

inline constexpr double kZ95 = 1.959964;  // standard errors on either side of a 95% interval

// log(exp(a) + exp(b))
[[nodiscard]] double log_sum(double a, double b);

[[nodiscard]] double log_normal_tail(double z);
[[nodiscard]] double log_two_sided_normal_tail(double z);

// The z whose upper tail is exp(log_p).
[[nodiscard]] double normal_score(double log_p);

// Upper tail of the Pearson type III distribution with mean 0, variance 1 and skewness max(skew, 0).
[[nodiscard]] double log_pearson3_tail(double z, double skew);

[[nodiscard]] double log_chi_square_tail(double x, double degrees);

// log_pearson3_tail() within 1e-6, and several times as fast where nearly all variants fall.
[[nodiscard]] double tabulated_log_pearson3_tail(double z, double skew);

// P(|Z| >= z) for mean 0, variance 1 and the given skewness and excess kurtosis, for z above 1. It is the saddlepoint
// tail of the exponential family with the variance function 1 + skew x + a x^2 (Morris 1982), whose kurtosis is
// skew^2 + 2 a. Tails lighter than Poisson's (a = 0) are not trusted.
[[nodiscard]] double log_two_sided_tail(double z, double skew, double kurtosis);

// The upper tail from a saddle point s > 0, with K(s) - s x = -rate and K''(s) = curvature (Barndorff-Nielsen's r*).
[[nodiscard]] double log_saddlepoint_tail(double s, double rate, double curvature);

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

// The Cauchy combination of p-values (Liu and Xie 2020): the weighted mean of their terms tan(pi (1/2 - p)), taken
// back to a p-value. Each p is capped at kLargestP.
class CauchyCombination {
 public:
  static constexpr double kLargestP = 0.999;

  void add(double log_p, double weight = 1);

  // For p-values of weight 1 whose terms were summed elsewhere.
  void add_terms(double sum, double count);

  // NaN without a p-value. A single one is passed through.
  [[nodiscard]] double log_p() const;

 private:
  double sum_ = 0;
  double weights_ = 0;
  double only_log_p_ = std::numeric_limits<double>::quiet_NaN();
  double log_tiny_sum_ = -std::numeric_limits<double>::infinity();  // of weight / p, where a term would overflow
};

}  // namespace composcan::stats
