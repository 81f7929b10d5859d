#pragma once

#include "stats/matrix.h"

namespace composcan::stats {

// For each column, Phi^-1((rank - 1/2) / n), with ties at their mean rank. Values that agree in single precision are
// tied, so that the rounding of a sum of shares does not order them.
[[nodiscard]] Matrix normal_scores(const Matrix& values);

}  // namespace composcan::stats
