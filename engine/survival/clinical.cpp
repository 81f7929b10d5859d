#include "engine/survival/clinical.h"

#include <algorithm>

#include "engine/samples/covariates.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// Whether the person died, for words that say so whatever their column is called.
std::optional<bool> parse_status(const std::string& word) {
  if (word == "dead" || word == "deceased" || word == "1:deceased") return true;
  if (word == "alive" || word == "living" || word == "0:living" || word == "censored") return false;
  return std::nullopt;
}

std::optional<bool> parse_flag(const io::Table& table, const std::string& word) {
  const auto number = table.numbers.parse(word);
  if (number == 1 || word == "true" || word == "yes") return true;
  if (number == 0 || word == "false" || word == "no") return false;
  return std::nullopt;
}

bool names_censoring(const std::string& column) {
  const std::string name = io::loose_name(column);
  return name.ends_with("cnsr") || name.ends_with("cens") || name.find("censor") != std::string::npos;
}

}  // namespace

ClinicalCohort::ClinicalCohort(const CompositionOptions& composition, const ClinicalOptions& options, Log& log)
    : options_(options),
      table_(io::read_sample_table(options.path)),
      covariate_columns_(choose_columns(table_, options.covariate_names, false)) {
  const IdMap id_map(options.ids);
  Log quiet;
  input_.emplace(composition, SampleJoin(table_.ids, table_.file, quiet, id_map).tissue_counter(), log, id_map);
  SampleJoin listed(input_->ids(), input_->file(), quiet, IdMap(options.ids_of_lists), SampleJoin::Names::of_tissue);
  listed.select(options.lists);
  std::vector<bool> left_out(input_->ids().size(), true);
  for (const std::size_t row : listed.rows(SampleJoin::kOwnTable)) left_out[row] = false;
  SampleJoin join(input_->ids(), input_->file(), log, id_map, SampleJoin::Names::of_tissue);
  join.drop(SampleJoin::kOwnTable, left_out, "--keep or --remove");
  input_->drop_thin_samples(join, SampleJoin::kOwnTable);
  for (const std::size_t row : join.rows(SampleJoin::kOwnTable)) clinical_row_of_[row];
  const Rows clinical_rows = join.rows(join.intersect(table_.ids, table_.file));
  const Rows composition_rows = join.rows(SampleJoin::kOwnTable);
  for (std::size_t i = 0; i < clinical_rows.size(); ++i) clinical_row_of_[composition_rows[i]] = clinical_rows[i];

  refuse_censoring_without_times(clinical_rows);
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
                table_.file, io::in_quotes(options.status_column()), n_events == 0 ? "no events" : "too few outcomes",
                complete_.size());
  }
  composition_ = input_->of_rows(with_outcome, log);
}

std::optional<bool> ClinicalCohort::event_in(std::size_t row) const {
  const io::Column& column = table_.column(options_.status_column());
  if (io::is_missing(column.cells[row])) return std::nullopt;
  const std::string word = io::lower_case(column.cells[row]);
  if (const auto died = parse_status(word)) return died;
  const auto flag = parse_flag(table_, word);
  if (!flag) {
    throw Error("{}: the event {} is not binary. Code events as 0 and 1, false and true, or alive and dead.",
                table_.place(column, row), io::in_quotes(column.cells[row]));
  }
  if (options_.censored.empty() && names_censoring(column.name)) {
    throw Error(
        "{}, column {}: by its name, 1 may mean censored. If so, name it with --censored in place of --event. If 1 "
        "is the event, rename the column.",
        table_.file, io::in_quotes(column.name));
  }
  return *flag == options_.censored.empty();
}

std::optional<stats::Outcome> ClinicalCohort::outcome_in(std::size_t row) const {
  const io::Column& times = table_.column(options_.time);
  const double time = table_.number(times, row);
  if (time < 0) throw Error("{}: the time {} is negative. Correct it, or write NA.", table_.place(times, row), time);
  const std::optional<bool> died = event_in(row);
  return died && !std::isnan(time) ? std::optional(stats::Outcome{time, *died}) : std::nullopt;
}

// A column such as days_to_death would leave the dead alone in the analysis.
void ClinicalCohort::refuse_censoring_without_times(const Rows& rows) const {
  struct Count {
    std::size_t all = 0;
    std::size_t timed = 0;
  } dead, censored;
  for (const std::size_t row : rows) {
    const std::optional<bool> died = event_in(row);
    if (!died) continue;
    Count& count = *died ? dead : censored;
    ++count.all;
    count.timed += outcome_in(row) ? 1 : 0;
  }
  if (2 * censored.timed >= censored.all || 2 * dead.timed <= dead.all) return;
  throw Error(
      "{}, column {}: {} of the {} censored samples have no time. Give --time a column that holds the time of death, "
      "or else of the last follow-up.",
      table_.file, io::in_quotes(options_.time), censored.all - censored.timed, censored.all);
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
  all.composition = input_->of_rows(composition_rows, quiet);
  all.covariates = make_covariates(table_, covariate_columns_, clinical_rows, options_.categorical, quiet);
  return all;
}

}  // namespace composcan::engine
