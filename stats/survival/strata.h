#pragma once

#include "stats/survival/partial_likelihood.h"

namespace composcan::stats {

// The groups of samples that share a baseline hazard.
class Strata {
 public:
  explicit Strata(const Outcomes& outcomes);

  // For each sample, the sum of `above` over its stratum, divided by that of `below`.
  [[nodiscard]] Vector ratios(const Vector& above, const Vector& below) const;

  // For each sample, 1 / the size of its stratum.
  [[nodiscard]] Vector inverse_sizes() const;

  // Less each stratum's mean.
  [[nodiscard]] Vector centred(const Vector& x) const;

 private:
  std::vector<Index> stratum_of_;
  Index count_ = 0;
};

}  // namespace composcan::stats
