#pragma once

#include "engine/model/scan_cohort.h"
#include "stats/locus/conditional_tests.h"
#include "stats/ratio_estimate.h"

namespace composcan::engine {

// What a variant does to one cell type or lineage.
struct LineageEffect {
  struct Genotype {
    std::size_t n = 0;  // 0 if its few samples count among the heterozygotes
    double mean_share = std::nan("");
    double se = std::nan("");
  };
  std::string name;
  Index parent = -1;  // among the variant's effects
  double effect = 0;  // as in --effects
  double se = 0;
  double log_p = 0;
  stats::RatioEstimate fold;
  std::array<Genotype, 3> genotypes;  // by copies of the effect allele
};

// The cell types and lineages that a scan tests. There are none without a composition.
class Lineages {
 public:
  explicit Lineages(const ScanCohort& cohort);

  // With the given variants among the covariates. Any thread may call it.
  [[nodiscard]] std::vector<LineageEffect> effects_of(const stats::HeldDosages& variant, const stats::NullModel& model,
                                                      const std::vector<const stats::HeldDosages*>& given) const;

 private:
  NamedColumns shares_;
  std::vector<Index> parents_;
};

// Their places, from the smallest p on.
[[nodiscard]] std::vector<std::size_t> strongest_first(const std::vector<LineageEffect>& effects);

}  // namespace composcan::engine
