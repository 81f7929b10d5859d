#pragma once

#include "stats/design.h"

namespace composcan::engine {

// The samples in a few groups, for a figure.
struct SampleGroups {
  std::vector<std::string> names;
  std::vector<std::vector<Index>> members;
  bool ordered = false;
};

// Numbers are cut at quantiles into `n_parts`, or fewer where they are tied. Of more categories than a figure has
// colours, the smallest become one. A sample whose value is NaN is in no group.
[[nodiscard]] SampleGroups groups_of(const stats::Covariate& variable, int n_parts);

}  // namespace composcan::engine
