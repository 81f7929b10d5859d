#pragma once

#include <utility>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// For each column, Phi^-1((rank - 1/2) / n), with ties at their mean rank. Values that agree in single precision are
// tied, so that the rounding of a sum of shares does not order them.
[[nodiscard]] Matrix normal_scores(const Matrix& values);

// A column's values in single precision, ascending, each with its row.
using SortedValues = std::vector<std::pair<float, Index>>;
[[nodiscard]] SortedValues sorted_values(const Eigen::Ref<const Vector>& values);

// Calls use(sorted, first, end) for each run of tied values, from the smallest on.
template <class Use>
void for_each_tie(const Eigen::Ref<const Vector>& values, Use use) {
  const Index n = values.size();
  const SortedValues sorted = sorted_values(values);
  for (Index first = 0, end = 1; first < n; first = end++) {
    while (end < n && sorted[end].first == sorted[first].first) ++end;
    use(sorted, first, end);
  }
}

}  // namespace composcan::stats
