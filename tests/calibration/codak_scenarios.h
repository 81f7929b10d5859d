#pragma once

// The simulation designs of Rudra et al. (2022): 24 samples, 20 cell types, multinomial counts.

#include <string>
#include <vector>

namespace composcan::test {

struct CodakScenario {
  std::string design;  // i: no covariate; ii: a binary one; iii: 12 subjects, each seen at both of its values
  double subject_sd = 0;
  char shift_case = 'a';  // a is the null; b, c and d shift all, half or a few of the types
  std::string test;
};

[[nodiscard]] std::vector<CodakScenario> codak_scenarios();

// The share of data sets with p <= 0.05, from 199 permutations each.
[[nodiscard]] double codak_rejection_rate(const CodakScenario& scenario, int n_data_sets);

}  // namespace composcan::test
