#include "engine/survival/clinical.h"

#include <algorithm>

#include "engine/samples/covariates.h"
#include "io/tables/missing_values.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
ClinicalCohort::ClinicalCohort(const CompositionOptions& composition, const ClinicalOptions& options, Log& log)
    : clinical_(options), needs_covariates_(!options.covariate_names.empty()) {
  const io::SampleTable& table = clinical_.table();
  const IdMap id_map(options.ids);
  Log quiet;
  input_.emplace(composition, SampleJoin(table.ids, table.file, quiet, id_map).tissue_counter(), log, id_map);
  SampleJoin listed(input_->ids(), input_->file(), quiet, IdMap(options.ids_of_lists), SampleJoin::Names::of_tissue);
  listed.select(options.lists);
  std::vector<bool> left_out(input_->ids().size(), true);
  for (const std::size_t row : listed.rows(SampleJoin::kOwnTable)) left_out[row] = false;
  SampleJoin join(input_->ids(), input_->file(), log, id_map, SampleJoin::Names::of_tissue);
  join.drop(SampleJoin::kOwnTable, left_out, "--keep or --remove");
  input_->drop_thin_samples(join, SampleJoin::kOwnTable);
  for (const std::size_t row : join.rows(SampleJoin::kOwnTable)) clinical_row_of_[row];
  const Rows clinical_rows = join.rows(join.intersect(table.ids, table.file));
  const Rows composition_rows = join.rows(SampleJoin::kOwnTable);
  for (std::size_t i = 0; i < clinical_rows.size(); ++i) clinical_row_of_[composition_rows[i]] = clinical_rows[i];

  clinical_.read_outcomes(clinical_rows);
  Rows with_outcome;
  for (const auto& [row, clinical_row] : clinical_row_of_) {
    const auto outcome = clinical_row ? clinical_.outcome_in(*clinical_row) : std::nullopt;
    if (!outcome) continue;
    if (clinical_.has_covariates(*clinical_row)) complete_.push_back(std::ssize(outcomes_));
    with_outcome.push_back(row);
    rows_.push_back(*clinical_row);
    outcomes_.push_back(*outcome);
  }
  const auto n_events = std::ranges::count_if(complete_, [this](Index i) { return outcomes_[i].died; });
  log.note("{} samples have an outcome; {} of them, with {} events, have every covariate", outcomes_.size(),
           complete_.size(), n_events);
  clinical_.require_events(stats::outcomes_of(outcomes_, complete_));
  composition_ = input_->of_rows(with_outcome, log);
}

std::vector<stats::Covariate> ClinicalCohort::covariates(const std::vector<Index>& samples, Log& log) const {
  Rows rows;
  for (const Index sample : samples) rows.push_back(rows_[sample]);
  return clinical_.covariates(rows, log);
}

stats::Covariate ClinicalCohort::column(const std::string& name) const {
  const io::Column& own = clinical_.table().column(name);
  const std::vector<bool> missing = io::missing_values(clinical_.table(), own).in_row;
  Rows rows;
  std::ranges::copy_if(rows_, std::back_inserter(rows), [&](std::size_t row) { return !missing[row]; });
  if (rows.empty()) throw Error("{}, column {}: it is missing for every sample.", file(), io::in_quotes(own.name));
  stats::Covariate covariate = make_covariate(clinical_.table(), own, rows);
  const Vector known = std::exchange(covariate.values, Vector::Constant(std::ssize(rows_), std::nan("")));
  for (Index i = 0, next = 0; i < std::ssize(rows_); ++i) {
    if (!missing[rows_[i]]) covariate.values[i] = known[next++];
  }
  return covariate;
}

ClinicalCohort::Everyone ClinicalCohort::everyone() const {
  Everyone all;
  Rows composition_rows;
  Rows clinical_rows;
  for (const auto& [row, clinical_row] : clinical_row_of_) {
    if (needs_covariates_ && !(clinical_row && clinical_.has_covariates(*clinical_row))) continue;
    composition_rows.push_back(row);
    clinical_rows.push_back(clinical_row.value_or(0));
    all.outcomes.push_back(clinical_row ? clinical_.outcome_in(*clinical_row) : std::nullopt);
  }
  Log quiet;
  all.composition = input_->of_rows(composition_rows, quiet);
  all.covariates = clinical_.covariates(clinical_rows, quiet);
  return all;
}

}  // namespace composcan::engine
