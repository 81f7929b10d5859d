#pragma once

#include "stats/loops/lane_loops.h"

namespace composcan::stats {

// A sample joins the risk set, or with a negative risk leaves it.
struct RiskStep {
  std::uint32_t sample;
  float risk;
  float dying_risk;  // its risk if it dies at this time, and else 0
  float expected;    // deaths; 0 when it leaves
};

// A time of death, at which the steps before `end` have been taken.
struct RiskTime {
  std::uint32_t end;
  float carried;  // 0 at the last time of a stratum, and else 1
  float inverse_squares[3];
};

struct RiskSetLoops {
  // x' W x for each lane, with W the information of the partial likelihood.
  void (*information)(const RiskStep* steps, const RiskTime* times, std::size_t n_times, const LaneRow* group,
                      LaneTotals* out);
};

}  // namespace composcan::stats
