#include "stats/scan/distance_test.h"

#include "stats/centring.h"
#include "stats/tails.h"

namespace composcan::stats {

GapStatistic::GapStatistic(const Matrix& hollow) : triangle_(pack_triangle(hollow)), row_sums_(row_sums(hollow)) {}

void GapStatistic::compute(VariantBatch& batch) const {
  batch.loops().sum_minima(triangle_.data(), batch.n_padded(), batch.dosages(), batch.n_groups(),
                           batch.totals().data());
  for (std::size_t group = 0; group < batch.n_groups(); ++group) {
    row_sums_.project(batch.loops(), batch.dosages(group), 1, batch.projections());
    double* s = batch.totals()[group].of;
    for (std::size_t lane = 0; lane < kLanes; ++lane) s[lane] = batch.projections()[0].of[lane] - 2 * s[lane];
  }
}

DistanceTest::DistanceTest(const Matrix& adjusted, const PairSums& its_sums)
    : statistic_(adjusted), moments_(its_sums, static_cast<double>(adjusted.rows())) {}

void DistanceTest::test(VariantBatch& batch, std::span<TestResult> results) const {
  statistic_.compute(batch);
  for (std::size_t v = 0; v < batch.size(); ++v)
    results[v] = result(VariantBatch::at(batch.totals(), v), null_shape(batch.centred_gap_sums(v)));
}

TestResult DistanceTest::result(double s, NullShape null) {
  if (!(null.sd > 0)) return {};  // every relabelling gives the same S
  const double z = s / null.sd;
  return {z, tabulated_log_pearson3_tail(z, null.skew)};
}

}  // namespace composcan::stats
