#include "stats/distributions/swap_loops.h"

namespace composcan::stats {
namespace {

template <bool kSquared>
double sum_changes(const double* a, const double* b, const double* x, std::size_t n, double y, double z) {
  const auto gap = [](double difference) { return kSquared ? difference * difference : __builtin_fabs(difference); };
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t k = 0; k < n; ++k) sum += (a[k] - b[k]) * (gap(y - x[k]) - gap(z - x[k]));
  return sum;
}

}  // namespace

template <>
const SwapLoops& compiled_for<SwapLoops, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr SwapLoops kTable{sum_changes<false>, sum_changes<true>};
  return kTable;
}

}  // namespace composcan::stats
