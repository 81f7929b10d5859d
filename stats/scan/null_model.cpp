#include "stats/scan/null_model.h"

#include "stats/centring.h"

namespace composcan::stats {

TraitBlock NullModel::add_traits(const Matrix& values) {
  TraitBlock block{static_cast<std::size_t>(directions_.cols()), values, Vector(values.cols())};
  if (values.cols() == 0) return block;
  block.directions = residuals_of(values, space_.basis);
  for (Index k = 0; k < values.cols(); ++k) {
    const double length = block.directions.col(k).norm();
    const bool varies = length > 1e-8 * values.col(k).norm();
    block.lengths[k] = varies ? length : std::nan("");
    block.directions.col(k) /= varies ? length : std::numeric_limits<double>::infinity();
  }
  directions_.conservativeResize(values.rows(), directions_.cols() + values.cols());
  directions_.rightCols(values.cols()) = block.directions;
  return block;
}

void NullModel::pack_traits() {
  space_.traits = PackedColumns(directions_);
  directions_ = Matrix();
}

}  // namespace composcan::stats
