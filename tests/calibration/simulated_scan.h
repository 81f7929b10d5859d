#pragma once

// What the simulations share: from proportions of the 22 LM22 types to the p-values of variants, without files.

#include <map>

#include "stats/scan/variant_tester.h"
#include "stats/traits/anchors.h"

namespace composcan::test {

[[nodiscard]] std::vector<std::string> lm22_types();

// Generalised UniFrac, the lineages and the log-ratios.
[[nodiscard]] stats::Phenotypes phenotypes_of(const Matrix& proportions);

// In a large cohort's form, with anchors drawn at random.
[[nodiscard]] stats::Phenotypes as_large(stats::Phenotypes phenotypes, Index n_anchors = stats::kAnchors);
[[nodiscard]] const std::vector<std::string>& default_tests();

// log p by the name of its column, for each variant.
using LogPs = std::map<std::string, std::vector<double>>;

class SimulatedScan {
 public:
  SimulatedScan(const stats::Traits& traits, const std::vector<std::string>& tests,
                stats::SharedCovariance kinship = stats::independent_samples());

  // A variant with one dosage for everybody is left out.
  void add(const Vector& dosages);

  // Of the variants added since the last call.
  [[nodiscard]] LogPs finish();

 private:
  stats::TestSuite suite_;
  stats::VariantTester tester_;
  Eigen::VectorXf narrow_;
};

// For each column of p-values, a number for each level.
using Rates = std::map<std::string, std::vector<double>>;

// Adds the number of variants at or below each level, and after those the number that have a p-value.
void tally(const std::string& prefix, const LogPs& log_ps, const std::vector<double>& levels, Rates& counts);

// From several studies' tallies, the share of variants at or below each level.
[[nodiscard]] Rates pooled_rates(const std::vector<Rates>& tallies);

// Hardy-Weinberg genotypes at each sample's own frequency.
[[nodiscard]] Vector draw_genotypes(const Vector& frequencies, Random& random);

}  // namespace composcan::test
