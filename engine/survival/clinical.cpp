#include "engine/survival/clinical.h"

#include <algorithm>

#include "engine/samples/covariates.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

std::optional<bool> parse_event(const io::Table& table, const std::string& cell) {
  const std::string word = io::lower_case(cell);
  const auto number = table.numbers.parse(cell);
  if (number == 1 || word == "true" || word == "dead" || word == "deceased" || word == "yes" || word == "1:deceased")
    return true;
  if (number == 0 || word == "false" || word == "alive" || word == "living" || word == "no" || word == "0:living" ||
      word == "censored")
    return false;
  return std::nullopt;
}

}  // namespace

ClinicalCohort::ClinicalCohort(const CompositionOptions& composition, const ClinicalOptions& options, Log& log)
    : options_(options),
      table_(io::read_sample_table(options.path)),
      covariate_columns_(choose_columns(table_, options.covariate_names, false)) {
  const IdMap id_map(options.id_map);
  Log quiet;
  input_.emplace(composition, SampleJoin(table_.ids, table_.file, quiet, id_map).tissue_counter(), log);
  SampleJoin join(id_map.apply(input_->ids()), input_->file(), log, id_map);
  input_->drop_thin_samples(join, SampleJoin::kOwnTable);
  for (const std::size_t row : join.rows(SampleJoin::kOwnTable)) clinical_row_of_[row];
  const Rows clinical_rows = join.rows(join.intersect(table_.ids, table_.file));
  const Rows composition_rows = join.rows(SampleJoin::kOwnTable);
  for (std::size_t i = 0; i < clinical_rows.size(); ++i) clinical_row_of_[composition_rows[i]] = clinical_rows[i];

  Rows with_outcome;
  for (const auto& [row, clinical_row] : clinical_row_of_) {
    const auto outcome = clinical_row ? outcome_in(*clinical_row) : std::nullopt;
    if (!outcome) continue;
    if (has_covariates(*clinical_row)) complete_.push_back(std::ssize(outcomes_));
    with_outcome.push_back(row);
    rows_.push_back(*clinical_row);
    outcomes_.push_back(*outcome);
  }
  const auto n_events = std::ranges::count_if(complete_, [this](Index i) { return outcomes_[i].died; });
  log.note("{} samples have an outcome; {} of them, with {} events, have every covariate", outcomes_.size(),
           complete_.size(), n_events);
  if (n_events == 0 || complete_.size() < 4) {
    throw Error("{}, column {}: there are {} among the {} complete samples. Check --time, --event and --covar-name.",
                table_.file, io::in_quotes(options.event), n_events == 0 ? "no events" : "too few outcomes",
                complete_.size());
  }
  composition_ = input_->of_rows(with_outcome);
}

std::optional<stats::Outcome> ClinicalCohort::outcome_in(std::size_t row) const {
  const io::Column& times = table_.column(options_.time);
  const io::Column& events = table_.column(options_.event);
  const double time = table_.number(times, row);
  if (time < 0) throw Error("{}: the time {} is negative. Correct it, or write NA.", table_.place(times, row), time);
  if (io::is_missing(events.cells[row])) return std::nullopt;
  const auto died = parse_event(table_, events.cells[row]);
  if (!died) {
    throw Error("{}: the event {} is not binary. Code events as 0 and 1, false and true, or alive and dead.",
                table_.place(events, row), io::in_quotes(events.cells[row]));
  }
  return std::isnan(time) ? std::nullopt : std::optional(stats::Outcome{time, *died});
}

bool ClinicalCohort::has_covariates(std::size_t row) const {
  return std::ranges::none_of(covariate_columns_,
                              [row](const io::Column* column) { return io::is_missing(column->cells[row]); });
}

std::vector<stats::Covariate> ClinicalCohort::covariates(const std::vector<Index>& samples, Log& log) const {
  Rows rows;
  for (const Index sample : samples) rows.push_back(rows_[sample]);
  return make_covariates(table_, covariate_columns_, rows, options_.categorical, log);
}

ClinicalCohort::Everyone ClinicalCohort::everyone() const {
  Everyone all;
  Rows composition_rows;
  Rows clinical_rows;
  for (const auto& [row, clinical_row] : clinical_row_of_) {
    if (!covariate_columns_.empty() && !(clinical_row && has_covariates(*clinical_row))) continue;
    composition_rows.push_back(row);
    clinical_rows.push_back(clinical_row.value_or(0));
    all.outcomes.push_back(clinical_row ? outcome_in(*clinical_row) : std::nullopt);
  }
  Log quiet;
  all.composition = input_->of_rows(composition_rows);
  all.covariates = make_covariates(table_, covariate_columns_, clinical_rows, options_.categorical, quiet);
  return all;
}

}  // namespace composcan::engine
