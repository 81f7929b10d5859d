#pragma once

#include "stats/per_isa.h"

namespace composcan::stats {

// Independent multiply-adds in registers alone.
struct PeakLoop {
  float (*run)();
  double multiply_adds;
};

}  // namespace composcan::stats
