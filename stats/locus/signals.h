#pragma once

// The independent signals at a locus, and the variants that may cause each.

#include <functional>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

struct CredibleMember {
  Index variant = 0;
  double posterior = 0;
};

// The fewest variants that hold 95% of the posterior, best first, if exactly one of them is causal. Variants with the
// same posterior as the last are all included. NaN is a variant without a test.
[[nodiscard]] std::vector<CredibleMember> credible_set(const Vector& log_p);

struct LocusEvidence {
  // The log p of every variant, with these among the covariates.
  std::function<Vector(const std::vector<Index>& given)> log_p;
  // Whether a variant differs enough from these to be a signal beside them.
  std::function<bool(Index variant, const std::vector<Index>& given)> is_distinct;
};

struct LocusSignals {
  struct Signal {
    Index variant = 0;
    double log_p = 0;  // given the other signals
    std::vector<CredibleMember> credible;
  };
  std::vector<Signal> signals;
  Vector log_p;  // of every variant, given all signals

  // The signals' variants, without the one at this place.
  [[nodiscard]] std::vector<Index> others(std::size_t place) const;
};

// Starts from the lead, and adds the best variant given those before it for as long as that reaches `log_threshold`.
// Then each signal is tested given all the others, and is dropped or moved if that shows it to be a proxy.
[[nodiscard]] LocusSignals select_signals(const LocusEvidence& evidence, Index lead, double log_threshold,
                                          std::size_t most);

}  // namespace composcan::stats
