#pragma once

#include "engine/composition/composition.h"
#include "io/tables/table.h"
#include "stats/design.h"
#include "stats/survival/partial_likelihood.h"
#include "support/random.h"

namespace composcan::engine {

struct ClinicalOptions {
  std::filesystem::path path;
  std::string time = "time";
  std::string event = "event";
  std::vector<std::string> covariate_names;
  std::vector<std::string> categorical;
  IdOptions ids;
  std::string censored;  // in place of `event`, a column with the opposite meaning
  // Of the scan that these outcomes go with: whom it left out, and by which names.
  SampleLists lists;
  IdOptions ids_of_lists;

  [[nodiscard]] const std::string& status_column() const { return censored.empty() ? event : censored; }
};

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

  [[nodiscard]] const std::string& file() const { return table_.file; }
  [[nodiscard]] const Composition& composition() const { return composition_; }
  [[nodiscard]] const stats::Outcomes& outcomes() const { return outcomes_; }

  // Those of the samples that have every covariate.
  [[nodiscard]] const std::vector<Index>& complete() const { return complete_; }

  // For some of the complete samples.
  [[nodiscard]] std::vector<stats::Covariate> covariates(const std::vector<Index>& samples, Log& log) const;

  // Everyone who has a composition and every covariate, with or without an outcome.
  struct Everyone {
    Composition composition;
    std::vector<std::optional<stats::Outcome>> outcomes;
    std::vector<stats::Covariate> covariates;
  };
  [[nodiscard]] Everyone everyone() const;

 private:
  [[nodiscard]] std::optional<bool> event_in(std::size_t row) const;
  [[nodiscard]] std::optional<stats::Outcome> outcome_in(std::size_t row) const;
  void refuse_censoring_without_times(const Rows& rows) const;
  [[nodiscard]] bool has_covariates(std::size_t row) const;

  ClinicalOptions options_;
  io::SampleTable table_;
  std::vector<const io::Column*> covariate_columns_;
  std::optional<CompositionInput> input_;
  std::map<std::size_t, std::optional<std::size_t>> clinical_row_of_;  // by row of the composition
  Composition composition_;
  Rows rows_;  // in the clinical table
  stats::Outcomes outcomes_;
  std::vector<Index> complete_;
};

}  // namespace composcan::engine
