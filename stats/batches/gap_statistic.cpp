#include "stats/batches/gap_statistic.h"

#include "stats/centring.h"

namespace composcan::stats {

GapStatistic::GapStatistic(const Matrix& hollow) : triangle_(pack_triangle(hollow)), row_sums_(row_sums(hollow)) {}

void GapStatistic::compute(LaneBatch& batch) const {
  batch.loops().sum_minima(triangle_.data(), batch.n_padded(), batch.dosages(), batch.n_groups(),
                           batch.totals().data());
  for (std::size_t group = 0; group < batch.n_groups(); ++group) {
    row_sums_.project(batch.loops(), batch.dosages(group), 1, batch.projections());
    double* s = batch.totals()[group].of;
    for (std::size_t lane = 0; lane < kLanes; ++lane) s[lane] = batch.projections()[0].of[lane] - 2 * s[lane];
  }
}

}  // namespace composcan::stats
