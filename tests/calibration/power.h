#pragma once

// Signals planted in compositions, found by our tests and by the usual alternatives.

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "stats/matrix.h"
#include "tests/calibration/simulated_scan.h"

namespace composcan::test {

// Factors are for each allele. They multiply the shares, which are then closed to a sum of 1 again.
struct Signal {
  std::string name;
  std::map<std::string, double> factors;  // by node of the LM22 tree
  double random_sd = 0;                   // every type gets a factor exp(N(0, sd^2)) in each study
  double spread = 1;                      // on each non-zero log share's distance from its type's mean
  bool recessive = false;                 // only homozygotes get the factors, once
  double frequency = 0.3;
  bool in_one_group = false;  // an interaction: the other half of the samples has no effect
};

// Those on which the tests were chosen, those that were added afterwards, and interactions.
[[nodiscard]] std::vector<Signal> design_signals();
[[nodiscard]] std::vector<Signal> further_signals();
[[nodiscard]] std::vector<Signal> interaction_signals();

// A table of the 22 LM22 types, in their usual order.
[[nodiscard]] Matrix read_lm22_table(const std::filesystem::path& path);

// For each column of p-values and each alternative, the share of studies of 318 samples that reach the level. The
// samples are drawn from `real`, or simulated if that is empty.
[[nodiscard]] std::map<std::string, double> power(const Signal& signal, const Matrix& real, int n_studies,
                                                  double level);

// One study of 3,000 samples, by the tests on all pairs and by a large cohort's: the signals, then null variants.
[[nodiscard]] std::array<LogPs, 2> dense_and_large(const std::vector<Signal>& signals, const Matrix& real, int n_nulls,
                                                   Random random);

}  // namespace composcan::test
