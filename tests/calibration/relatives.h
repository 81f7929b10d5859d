#pragma once

// Heritable compositions among relatives. Their causes lie on the odd chromosomes, and the even ones are tested.

#include <filesystem>
#include <mutex>

#include "stats/covariance/mixed_covariance.h"
#include "stats/kinship/close_pairs.h"
#include "stats/kinship/panel_kinship.h"
#include "tests/calibration/simulated_scan.h"

namespace composcan::test {

// One set of genotypes, for which many studies draw their compositions. Sex is their one covariate.
class Population {
 public:
  // Two pairs in five are identical twins, and the others siblings. Each pair shares a home.
  [[nodiscard]] static Population with_pairs(Index n_samples, Index n_pairs, Index n_variants, std::uint64_t seed = 1);

  // Two populations at Fst 0.05 that differ in composition, and that no covariate tells apart.
  [[nodiscard]] static Population of_two_ancestries(Index n_samples, Index n_variants);

  // Every third sample of a PLINK file. Those with the same parents share a home.
  [[nodiscard]] static Population from_plink(const std::filesystem::path& prefix);

  // As the default flags would scan it. "unadjusted p_value" takes the samples for independent.
  [[nodiscard]] Rates rejection_rates(int n_studies, const std::vector<double>& levels) const;

  // The share of studies in which the check asks for the mixed model, where one variant multiplies the myeloid share
  // by this factor for each allele and nothing else is heritable.
  [[nodiscard]] double share_mixed(int n_studies, double factor) const;

  // At 5e-8, for such a variant: with everybody under the mixed model, and with one sample from each home.
  [[nodiscard]] std::pair<double, double> power(int n_studies, double factor) const;

 private:
  Population(stats::Panel genotypes, std::vector<Index> homes, Vector ancestry = {});

  [[nodiscard]] Vector dosages(Index variant) const;
  [[nodiscard]] Index draw_common_variant(Random& random) const;
  [[nodiscard]] Matrix compositions(bool heritable, const Vector& cause, double factor, Random& random) const;
  [[nodiscard]] bool needs_model(const stats::Traits& traits) const;
  [[nodiscard]] double alpha_for(const stats::Traits& traits) const;
  [[nodiscard]] stats::SharedCovariance space(const std::string& chromosome, double alpha, const Matrix& basis) const;

  stats::PanelKinship kinship_;
  stats::Panel check_panel_;
  std::vector<stats::ClosePair> pairs_;
  std::vector<Index> homes_;
  Vector ancestry_;
  std::vector<stats::Covariate> covariates_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::string, double>, stats::SharedCovariance> spaces_;
};

}  // namespace composcan::test
