// Prints the tables of docs/calibration.md.

#include <algorithm>

#include <fmt/core.h>

#include "stats/linear_algebra.h"
#include "tests/calibration/codak_scenarios.h"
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

void print_codak() {
  fmt::print("\n| design | subject sd | case | test | rejected at 0.05 |\n|---|---|---|---|---|\n");
  for (const CodakScenario& s : codak_scenarios()) {
    fmt::print("| {} | {} | {} | {} | {:.3f} |\n", s.design, s.subject_sd, s.shift_case, s.test,
               codak_rejection_rate(s, 4000));
  }
}

}  // namespace
}  // namespace composcan::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  composcan::stats::use_single_threaded_blas();
  const std::vector<std::string> tables(argv + 1, argv + argc);
  const auto wanted = [&](const char* table) { return tables.empty() || std::ranges::count(tables, table) > 0; };
  if (wanted("nulls")) composcan::test::print_false_positives();
  if (wanted("power")) composcan::test::print_power();
  if (wanted("codak")) composcan::test::print_codak();
}
