#include "tests/peak/peak_loop.h"

namespace composcan::stats {
namespace {

constexpr int kSteps = 1'000'000;
constexpr int kChains = 12;

using Floats = float __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

float run() {
  const volatile float unknown = 0.5F;
  const float factor = unknown;
  Floats chains[kChains];
  for (Floats& chain : chains) chain = Floats{} + unknown;
  for (int step = 0; step < kSteps; ++step) {
    for (Floats& chain : chains) chain = chain * factor + factor;
  }
  Floats sum{};
  for (const Floats& chain : chains) sum += chain * chain;
  float total = 0;
  for (unsigned lane = 0; lane < sizeof sum / sizeof total; ++lane) total += sum[lane];
  return total;
}

}  // namespace

template <>
const PeakLoop& compiled_for<PeakLoop, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr PeakLoop kTable{run, 1.0 * kSteps * kChains * sizeof(Floats) / sizeof(float)};
  return kTable;
}

}  // namespace composcan::stats
