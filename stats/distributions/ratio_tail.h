#pragma once

// The distribution of q = r' K r / r' r for r uniform on a sphere: P(q' > q) = P(sum (lambda_k - q) chi2_1 > 0).

#include <vector>

#include "stats/cubic_table.h"

namespace composcan::stats {

struct Eigenvalue {
  double value = 0;
  double multiplicity = 1;  // need not be whole
};

using Spectrum = std::vector<Eigenvalue>;

// By inverting the moment generating function along a line through its saddle point, which keeps about seven digits
// however far out q is. q must lie strictly between the extreme eigenvalues.
[[nodiscard]] double log_ratio_tail(const Spectrum& spectrum, double q);

// P(sum (lambda_k - q) chi2_1 > x) by the saddlepoint approximation, which is within about 10% in the upper tail and
// many times as fast. One of q and x is 0. It gives 1/2 at most, and 0 (as -infinity) beyond the largest eigenvalue.
[[nodiscard]] double log_approximate_tail(const Spectrum& spectrum, double q, double x = 0);

// log_ratio_tail() from a table.
class RatioTail {
 public:
  explicit RatioTail(const Spectrum& spectrum);

  [[nodiscard]] double log_p(double q) const;

 private:
  [[nodiscard]] double logit(double q) const;

  double lowest_;
  double highest_;

  double centre_ = 0;
  double scale_ = 1;
  CubicTable table_;
};

}  // namespace composcan::stats
