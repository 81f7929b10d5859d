#pragma once

#include <functional>

#include "stats/loops/lane_loops.h"

namespace composcan::stats {

// Fits the Cauchy terms of a t test, from its log p as a function of the correlation, down to the given p.
[[nodiscard]] CauchySeries cauchy_series(const std::function<double(double)>& log_p, double lowest_log_p);

}  // namespace composcan::stats
