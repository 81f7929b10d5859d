// Prints the pair loops' multiply-adds a second on one core, as a share of what that core does with no memory at all.

#include <algorithm>
#include <chrono>
#include <functional>

#include <fmt/core.h>

#include "stats/batches/lane_batch.h"
#include "stats/loops/packed.h"
#include "tests/peak/peak_loop.h"

namespace composcan::stats {
namespace {

// The best of several tries, in thousands of millions.
double rate(double multiply_adds, const std::function<void()>& work) {
  const auto calls = static_cast<int>(std::max(4e9 / multiply_adds, 1.0));
  double best = 0;
  for (int attempt = 0; attempt < 7; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) work();
    best = std::max(best, 1e-9 * multiply_adds * calls /
                              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

void print_shares(InstructionSet set) {
  const PeakLoop& peak_kernel = loops_for<PeakLoop>(set);
  const double peak = rate(peak_kernel.multiply_adds, [&] { peak_kernel.run(); });
  for (const std::size_t n : {318, 3000, 10000}) {
    const std::size_t n_groups = LaneBatch::groups_for(n);
    const std::vector<float> triangle = pack_triangle(Matrix::Ones(static_cast<Index>(n), static_cast<Index>(n)));
    const std::vector<LaneRow> groups(n_groups * padded(n));
    std::vector<LaneTotals> totals(n_groups);
    const auto share = [&](LaneLoops::PairLoop kernel) {
      return 100 / peak * rate(0.5 * static_cast<double>(n * (n - 1) * n_groups * kLanes), [&] {
               kernel(triangle.data(), padded(n), groups.data(), n_groups, totals.data());
             });
    };
    fmt::print(
        "{}, peak {:.0f} G multiply-adds a second, {} samples: distance kernel {:.0f}%, product kernel {:.0f}%\n",
        name_of(set), peak, n, share(loops_for<LaneLoops>(set).sum_minima),
        share(loops_for<LaneLoops>(set).sum_products));
  }
}

}  // namespace
}  // namespace composcan::stats

int main() {  // NOLINT(bugprone-exception-escape)
  using composcan::InstructionSet;
  for (const InstructionSet set : {InstructionSet::avx512, InstructionSet::avx2}) {
    if (set <= composcan::best_instruction_set()) composcan::stats::print_shares(set);
  }
}
