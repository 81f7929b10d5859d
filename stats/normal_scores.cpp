#include "stats/normal_scores.h"

#include <algorithm>
#include <cmath>

#include "stats/tails.h"
#include "support/parallel.h"

namespace composcan::stats {

SortedValues sorted_values(const Eigen::Ref<const Vector>& values) {
  SortedValues sorted(values.size());
  for (Index i = 0; i < values.size(); ++i) sorted[i] = {static_cast<float>(values[i]), i};
  std::ranges::sort(sorted);
  return sorted;
}

Matrix normal_scores(const Matrix& values) {
  const Index n = values.rows();
  // A run of ties from place a up to place b has the mean rank (a + b + 1) / 2.
  Vector score_of_ends = Vector::Zero(2 * n);
  for (Index ends = 1; ends < n; ++ends) {
    score_of_ends[2 * n - ends] = normal_score(std::log(static_cast<double>(ends) / static_cast<double>(2 * n)));
    score_of_ends[ends] = -score_of_ends[2 * n - ends];
  }
  Matrix scores(n, values.cols());
  parallel_for(values.cols(), [&](Index k) {
    for_each_tie(values.col(k), [&](const SortedValues& sorted, Index first, Index end) {
      for (Index i = first; i < end; ++i) scores(sorted[i].second, k) = score_of_ends[first + end];
    });
  });
  return scores;
}

}  // namespace composcan::stats
