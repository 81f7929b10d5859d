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
  bool literal = false;  // see io::Table; near ties stay apart too

  [[nodiscard]] const std::string& status_column() const { return censored.empty() ? event : censored; }
};

// A table of outcomes and covariates, before it is joined to anything.
class ClinicalTable {
 public:
  explicit ClinicalTable(const ClinicalOptions& options);
  ClinicalTable(const ClinicalTable&) = delete;

  [[nodiscard]] const io::SampleTable& table() const { return table_; }

  // Reads the outcomes of the rows that a join has kept. What stands in other rows does not matter.
  void read_outcomes(const Rows& rows);
  // Does so for a join, and narrows it to the samples that have an outcome and every covariate. Returns the table's
  // handle.
  std::size_t narrow(SampleJoin& join);

  // Nothing if a part of it is missing, or if the sample was never at risk.
  [[nodiscard]] const std::optional<stats::Outcome>& outcome_in(std::size_t row) const { return outcomes_[row]; }
  [[nodiscard]] bool has_covariates(std::size_t row) const { return !lacks_covariate_[row]; }
  // For rows that have them.
  [[nodiscard]] stats::Outcomes outcomes(const Rows& rows) const;
  [[nodiscard]] std::vector<stats::Covariate> covariates(const Rows& rows, Log& log) const;

  void require_events(const stats::Outcomes& outcomes) const;

 private:
  // Of each row of the table; -1 if missing.
  [[nodiscard]] std::vector<int> strata() const;

  ClinicalOptions options_;
  io::SampleTable table_;
  std::vector<const io::Column*> covariate_columns_;
  std::vector<bool> lacks_covariate_;
  std::vector<std::optional<stats::Outcome>> outcomes_;
};

}  // namespace composcan::engine
