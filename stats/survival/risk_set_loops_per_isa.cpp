#include "stats/loops/vectors.h"
#include "stats/survival/risk_set_loops.h"

namespace composcan::stats {
namespace {

// x' W x = sum expected x^2 - sum over the deaths of the squared mean of x in their risk sets.
void information(const RiskStep* steps, const RiskTime* times, std::size_t n_times, const LaneRow* group,
                 LaneTotals* out) {
  constexpr std::size_t kVectors = kLanes / kWidth;
  constexpr std::size_t kStepsInASum = 256;
  *out = {};
  Floats at_risk[kVectors] = {};
  Floats sums[kVectors] = {};
  const auto flush = [&] {
    for (std::size_t v = 0; v < kVectors; ++v) {
      add_to(out->of + v * kWidth, sums[v]);
      sums[v] = Floats{};
    }
  };
  std::size_t s = 0;
  for (const RiskTime* time = times; time != times + n_times; ++time) {
    Floats dying[kVectors] = {};
    for (; s < time->end; ++s) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        const auto x = load<Floats>(group[steps[s].sample].of + v * kWidth);
        at_risk[v] += steps[s].risk * x;
        dying[v] += steps[s].dying_risk * x;
        sums[v] += steps[s].expected * x * x;
      }
      if (s % kStepsInASum == kStepsInASum - 1) flush();
    }
    const float* c = time->inverse_squares;
    for (std::size_t v = 0; v < kVectors; ++v) {
      sums[v] -= at_risk[v] * (c[0] * at_risk[v] - 2 * c[1] * dying[v]) + c[2] * dying[v] * dying[v];
      at_risk[v] *= time->carried;
    }
  }
  flush();
}

}  // namespace

template <>
const RiskSetLoops& compiled_for<RiskSetLoops, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr RiskSetLoops kTable{information};
  return kTable;
}

}  // namespace composcan::stats
