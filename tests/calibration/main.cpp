// Prints the tables of docs/calibration.md.

#include <fmt/core.h>

#include "stats/linear_algebra.h"
#include "tests/calibration/scenarios.h"

namespace composcan::test {
namespace {

void print_false_positives() {
  const std::vector<double> levels{1e-3, 1e-5};
  fmt::print("| null | distance | kernel | combined | interaction | published method |\n|---|---|---|---|---|---|\n");
  for (const Scenario& scenario : null_scenarios()) {
    const Rates rates = rejection_rates(scenario, 20, 250'000, levels);
    fmt::print("| {} |", scenario.name);
    for (const char* column : {"distance_p", "kernel_p", "p_value", "interaction_p", "published distance_p"}) {
      fmt::print(" {:.2f} / {:.1f} |", rates.at(column)[0] / levels[0], rates.at(column)[1] / levels[1]);
    }
    fmt::print("\n");
  }
}

void print_power() {
  fmt::print("\n| signal | distance | kernel | combined | published method |\n|---|---|---|---|---|\n");
  for (const Scenario& scenario : signal_scenarios()) {
    const Rates rates = rejection_rates(scenario, 100, 1, {5e-8});
    fmt::print("| {} |", scenario.name);
    for (const char* column : {"distance_p", "kernel_p", "p_value", "published distance_p"})
      fmt::print(" {:.0f}% |", 100 * rates.at(column)[0]);
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace composcan::test

int main() {  // NOLINT(bugprone-exception-escape)
  composcan::stats::use_single_threaded_blas();
  composcan::test::print_false_positives();
  composcan::test::print_power();
}
