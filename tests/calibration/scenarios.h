#pragma once

// Simulated studies with known answers, for the calibration test and for the tables in docs/calibration.md.

#include <map>
#include <string>
#include <vector>

namespace composcan::test {

struct Scenario {
  std::string name;
  int n_samples = 318;
  double fst = 0;  // between two populations, or the ends of a cline; the population is a covariate
  bool cline = false;
  double population_shift = 1;   // factor on the myeloid share
  double population_spread = 1;  // factor on the variation
  bool poorly_imputed = false;
  bool outlier = false;
  double shift_per_allele = 1;  // these two plant a signal in each variant's own data set
  double spread_per_allele = 1;
};

[[nodiscard]] std::vector<Scenario> null_scenarios();
[[nodiscard]] std::vector<Scenario> signal_scenarios();

// For each column of p-values, the share of variants at or below each level. Columns of the published method start
// with "published ". The covariate is always given, and is the interacting one.
using Rates = std::map<std::string, std::vector<double>>;
[[nodiscard]] Rates rejection_rates(const Scenario& scenario, int n_data_sets, int variants_each,
                                    const std::vector<double>& levels);

}  // namespace composcan::test
