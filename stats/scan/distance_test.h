#pragma once

// Do samples with different genotypes lie further apart? S = sum_{i<j} A_ij |g_i - g_j| (Hua et al. 2022).

#include "stats/scan/permutation_moments.h"
#include "stats/scan/variant_batch.h"

namespace composcan::stats {

// S by |a - b| = a + b - 2 min(a, b): one minimum and one multiply-add a pair.
class GapStatistic {
 public:
  explicit GapStatistic(const Matrix& hollow);

  // Leaves S in the batch's totals.
  void compute(VariantBatch& batch) const;

 private:
  std::vector<float> triangle_;
  PackedColumns row_sums_;
};

struct TestResult {
  double statistic = 0;
  double log_p = 0;
};

class DistanceTest {
 public:
  DistanceTest(const Matrix& adjusted, const PairSums& its_sums);

  // Z and its p for each variant. The batch has its gap sums.
  void test(VariantBatch& batch, std::span<TestResult> results) const;

  [[nodiscard]] NullShape null_shape(const PairSums& centred_gap_sums) const {
    return moments_.shape(centred_gap_sums);
  }
  [[nodiscard]] static TestResult result(double s, NullShape null);

 private:
  GapStatistic statistic_;
  PermutationMoments moments_;
};

}  // namespace composcan::stats
