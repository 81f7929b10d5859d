#pragma once

#include "engine/samples/sample_join.h"
#include "io/tables/table.h"
#include "stats/design.h"
#include "stats/survival/partial_likelihood.h"

namespace composcan::engine {

struct ClinicalOptions {
  std::filesystem::path path;
  std::string time = "time";
  std::string event = "event";
  std::string entry;
  std::vector<std::string> strata;
  std::vector<std::string> covariate_names;
  std::vector<std::string> categorical;
  IdOptions ids;
  std::string censored;  // in place of `event`, a column with the opposite meaning
  // Of the scan that these outcomes go with: whom it left out, and by which names.
  SampleLists lists;
  IdOptions ids_of_lists;

  [[nodiscard]] const std::string& status_column() const { return censored.empty() ? event : censored; }
};

// A table of outcomes and covariates, before it is joined to anything.
class ClinicalTable {
 public:
  explicit ClinicalTable(const ClinicalOptions& options);
  ClinicalTable(const ClinicalTable&) = delete;

  [[nodiscard]] const io::SampleTable& table() const { return table_; }

  // Nothing if a part of it is missing, or if the sample was never at risk.
  [[nodiscard]] std::optional<stats::Outcome> outcome_in(std::size_t row) const;
  [[nodiscard]] bool has_covariates(std::size_t row) const;
  // Narrows a join to the samples that have an outcome and every covariate. Returns the table's handle.
  std::size_t narrow(SampleJoin& join) const;
  // For rows that have them.
  [[nodiscard]] stats::Outcomes outcomes(const Rows& rows) const;
  [[nodiscard]] std::vector<stats::Covariate> covariates(const Rows& rows, Log& log) const;

  void refuse_censoring_without_times(const Rows& rows) const;
  void require_events(const stats::Outcomes& outcomes) const;

 private:
  void number_strata();
  [[nodiscard]] std::optional<bool> event_in(std::size_t row) const;

  ClinicalOptions options_;
  io::SampleTable table_;
  std::vector<const io::Column*> covariate_columns_;
  std::vector<int> strata_;  // of each row; -1 if missing
};

}  // namespace composcan::engine
