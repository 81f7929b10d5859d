#pragma once

#include "engine/composition/composition.h"
#include "engine/samples/clinical_table.h"
#include "support/random.h"

namespace composcan::engine {

// What the survival commands share.
struct SurvivalOptions {
  CompositionOptions composition;
  ClinicalOptions clinical;
  std::string reference_type;
  std::vector<std::string> metrics;
  std::uint64_t seed = kDefaultSeed;
  std::filesystem::path out = "-";
  std::filesystem::path plot;
};

// A composition joined to a clinical table. Its samples are those with an outcome, in the composition's order.
class ClinicalCohort {
 public:
  ClinicalCohort(const CompositionOptions& composition, const ClinicalOptions& options, Log& log);

  [[nodiscard]] const std::string& file() const { return clinical_.table().file; }
  [[nodiscard]] const Composition& composition() const { return composition_; }
  [[nodiscard]] const stats::Outcomes& outcomes() const { return outcomes_; }

  // Those of the samples that have every covariate.
  [[nodiscard]] const std::vector<Index>& complete() const { return complete_; }

  // For some of the complete samples.
  [[nodiscard]] std::vector<stats::Covariate> covariates(const std::vector<Index>& samples, Log& log) const;

  // Another column of the table, for all samples. Its values are NaN where it is missing.
  [[nodiscard]] stats::Covariate column(const std::string& name) const;

  // Everyone who has a composition and every covariate, with or without an outcome.
  struct Everyone {
    Composition composition;
    std::vector<std::optional<stats::Outcome>> outcomes;
    std::vector<stats::Covariate> covariates;
  };
  [[nodiscard]] Everyone everyone() const;

 private:
  ClinicalTable clinical_;
  bool needs_covariates_;
  std::optional<CompositionInput> input_;
  std::map<std::size_t, std::optional<std::size_t>> clinical_row_of_;  // by row of the composition
  Composition composition_;
  Rows rows_;  // in the clinical table
  stats::Outcomes outcomes_;
  std::vector<Index> complete_;
};

}  // namespace composcan::engine
