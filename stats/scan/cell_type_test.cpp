#include "stats/scan/cell_type_test.h"

#include <cmath>

#include "stats/centring.h"

namespace composcan::stats {

CellTypeTest::CellTypeTest(const Matrix& log_ratios, const Matrix& basis)
    : degrees_(static_cast<double>(basis.rows() - basis.cols() - 1)), tail_(degrees_) {
  const Matrix residuals = residuals_of(log_ratios, basis);
  norms_ = residuals.colwise().norm();
  directions_ = PackedColumns(residuals.colwise().normalized());
  norms_ = (norms_.array() > 1e-8 * log_ratios.colwise().norm().transpose().array()).select(norms_, std::nan(""));
}

// With the partial correlation c: t = c sqrt(df / (1 - c^2)).
void CellTypeTest::test(VariantBatch& batch, double* values, std::size_t stride) const {
  constexpr double kSinglePrecision = 1e-7;
  for (std::size_t v = 0; v < batch.size(); ++v) {
    if (v % kLanes == 0) directions_.project(batch.loops(), batch.residuals(v / kLanes), 1, batch.projections());
    if (batch.collinear(v)) continue;
    const double scale = 1 / std::sqrt(batch.residual_squares(v));
    double* out = values + v * stride;
    for (Index type = 0; type < norms_.size(); ++type, out += kValuesPerType) {
      const double correlation = batch.projections()[type].of[v % kLanes] * scale;
      const double noise = std::sqrt(std::max(1 - correlation * correlation, kSinglePrecision) / degrees_);
      out[0] = correlation * norms_[type] * scale;
      out[1] = noise * norms_[type] * scale;
      out[2] = std::isnan(norms_[type]) ? norms_[type] : tail_.log_p(correlation / noise);
    }
  }
}

}  // namespace composcan::stats
