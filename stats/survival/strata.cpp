#include "stats/survival/strata.h"

#include <algorithm>

namespace composcan::stats {

Strata::Strata(const Outcomes& outcomes) {
  for (const Outcome& outcome : outcomes) count_ = std::max(count_, stratum_of_.emplace_back(outcome.stratum) + 1);
}

Vector Strata::ratios(const Vector& above, const Vector& below) const {
  constexpr double kTiny = 1e-30;
  if (count_ == 1) return Vector::Constant(above.size(), above.sum() / std::max(below.sum(), kTiny));
  Vector sums = Vector::Zero(count_);
  Vector divisors = sums;
  for (Index i = 0; i < above.size(); ++i) {
    sums[stratum_of_[i]] += above[i];
    divisors[stratum_of_[i]] += below[i];
  }
  for (Index stratum = 0; stratum < count_; ++stratum) sums[stratum] /= std::max(divisors[stratum], kTiny);
  return select_entries(sums, stratum_of_);
}

Vector Strata::inverse_sizes() const {
  Vector sizes = Vector::Zero(count_);
  for (const Index stratum : stratum_of_) ++sizes[stratum];
  return select_entries(sizes.cwiseInverse(), stratum_of_);
}

Vector Strata::centred(const Vector& x) const { return x - ratios(x, Vector::Ones(x.size())); }

}  // namespace composcan::stats
