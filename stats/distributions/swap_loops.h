#pragma once

#include <cstddef>

#include "stats/per_isa.h"

namespace composcan::stats {

// Each gives sum_k (a_k - b_k) (gap(y, x_k) - gap(z, x_k)), for gaps |.| and (.)^2.
struct SwapLoops {
  using Loop = double (*)(const double* a, const double* b, const double* x, std::size_t n, double y, double z);
  Loop absolute;
  Loop squared;
};

}  // namespace composcan::stats
