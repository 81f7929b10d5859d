#pragma once

// Relatives by the KING-robust estimator (Manichaikul et al. 2010), which differences in ancestry do not inflate.
// It needs heterozygous calls, so duplicates are also found by the identity of their genotypes, as among inbred lines.

#include "stats/kinship/panel.h"
#include "support/instruction_set.h"

namespace composcan::stats {

struct ClosePair {
  Index first = 0;
  Index second = 0;
  double kinship = 0;  // 1/2 for duplicates and identical twins, 1/4 for the first degree
  double ibs0 = 0;     // the share of variants at which they have no allele in common

  // 0 for duplicates and identical twins.
  [[nodiscard]] int degree() const;
};

struct ClosePairs {
  std::vector<ClosePair> pairs;
  double cut = 0;  // of kinship
};

inline constexpr Index kProbes = 192;

// The relatives of the first degree, duplicates included, of kProbes samples at random. The probe comes first.
[[nodiscard]] std::vector<ClosePair> sampled_pairs(const Panel& panel);

// The sum of (2 kinship)^2 over those, for the mean probe. By this share they inflate the mean statistic of a wholly
// heritable trait.
[[nodiscard]] double mean_squared_relatedness(const std::vector<ClosePair>& sampled);

// Pairs up to the given degree, or closer ones only if the panel's noise would pass for that degree. In a large
// cohort, a pair is given up as soon as a part of the panel shows that it is far from that degree.
[[nodiscard]] ClosePairs close_pairs(const Panel& panel, int degree, InstructionSet set = instruction_set());

}  // namespace composcan::stats
