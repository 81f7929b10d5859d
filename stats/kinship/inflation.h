#pragma once

// Would relatives or structure inflate a scan that takes the samples for independent?

#include <optional>

#include "stats/kinship/close_pairs.h"
#include "stats/scan/traits.h"

namespace composcan::stats {

struct Inflation {
  std::string test;               // or trait
  double factor = 1;              // on the mean of its statistic
  bool from_close_pairs = false;  // predicted from them, where it is else seen in the panel
};

// The largest that is beyond doubt. The panel must have at least three main chromosomes.
[[nodiscard]] std::optional<Inflation> find_inflation(const Traits& traits, const Panel& panel,
                                                      const std::vector<ClosePair>& pairs);

}  // namespace composcan::stats
