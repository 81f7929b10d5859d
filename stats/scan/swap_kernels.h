#pragma once

#include <cstddef>

#include "stats/per_isa.h"

namespace composcan::stats {

// Each gives sum_k (a_k - b_k) (gap(y, x_k) - gap(z, x_k)), for gaps |.| and (.)^2.
struct SwapKernels {
  using Kernel = double (*)(const double* a, const double* b, const double* x, std::size_t n, double y, double z);
  Kernel absolute;
  Kernel squared;
};

}  // namespace composcan::stats
