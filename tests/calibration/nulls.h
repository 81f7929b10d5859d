#pragma once

// Simulated studies without the effect that is tested, for the calibration test and for docs/calibration.md.

#include "tests/calibration/simulated_scan.h"

namespace composcan::test {

// Every study has one covariate, the population, which is also the one that interacts.
struct Null {
  std::string name;
  int n_samples = 318;
  double minority = 0.5;         // the second population's share
  bool cline = false;            // the covariate is continuous
  double fst = 0;                // between the two populations, or the ends of the cline
  double population_shift = 1;   // factor on the myeloid share
  double population_spread = 1;  // factor on the variation
  bool poorly_imputed = false;
  bool outlier = false;
  bool sparse_type = false;  // one type is 0 in three quarters of the samples, and every variant's MAF is 0.05

  // A main effect of every variant, which leaves only the interaction null.
  double shift_per_allele = 1;
  double spread_per_allele = 1;
  double frequency_gap = 0;  // the allele's frequency is 0.3 less half of this in one population, and more in the other

  [[nodiscard]] bool has_main_effect() const { return shift_per_allele != 1 || spread_per_allele != 1; }
};

[[nodiscard]] std::vector<Null> scan_nulls();
[[nodiscard]] std::vector<Null> interaction_nulls();

// For each column of p-values, the share of variants at or below each level. Columns of the published method start
// with "published ".
[[nodiscard]] Rates rejection_rates(const Null& null, int n_studies, int variants_each,
                                    const std::vector<double>& levels);

}  // namespace composcan::test
