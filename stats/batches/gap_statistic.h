#pragma once

#include "stats/batches/lane_batch.h"

namespace composcan::stats {

// S = sum_{i<j} A_ij |g_i - g_j|, by |a - b| = a + b - 2 min(a, b): one minimum and one multiply-add a pair.
class GapStatistic {
 public:
  explicit GapStatistic(const Matrix& hollow);

  // Leaves S in the batch's totals.
  void compute(LaneBatch& batch) const;

 private:
  std::vector<float> triangle_;
  PackedColumns row_sums_;
};

}  // namespace composcan::stats
