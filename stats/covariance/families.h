#pragma once

#include <optional>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// Twice the kinship, so that it is 1 between identical twins.
struct RelatedPair {
  Index first = 0;
  Index second = 0;
  double relatedness = 0;
};

// The groups of samples that pairs connect.
struct Families {
  struct Family {
    std::vector<Index> members;
    Matrix relatedness;
  };
  Index n_samples = 0;
  std::vector<Family> list;
};

// Nothing if they are too large to be solved one by one.
[[nodiscard]] std::optional<Families> families_of(Index n_samples, const std::vector<RelatedPair>& pairs);

}  // namespace composcan::stats
