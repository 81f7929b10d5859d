#include "engine/samples/clinical_table.h"

#include <algorithm>
#include <cmath>

#include "engine/samples/covariates.h"
#include "engine/samples/outcome_columns.h"
#include "io/tables/missing_values.h"
#include "io/text.h"
#include "stats/association/test_design.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

std::vector<bool> missing_in_any(const io::Table& table, const std::vector<const io::Column*>& columns) {
  std::vector<bool> any(table.n_rows());
  for (const io::Column* column : columns) {
    const std::vector<bool> missing = io::missing_values(table, *column).in_row;
    std::transform(any.begin(), any.end(), missing.begin(), any.begin(), std::logical_or());
  }
  return any;
}

// A column such as days_to_death would leave the dead alone in the analysis.
void refuse_censoring_without_times(const std::vector<double>& times, const std::vector<std::optional<bool>>& events,
                                    const std::string& file, const std::string& column) {
  struct Count {
    std::size_t all = 0;
    std::size_t timed = 0;
  } dead, censored;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!events[i]) continue;
    Count& count = *events[i] ? dead : censored;
    ++count.all;
    count.timed += std::isnan(times[i]) ? 0 : 1;
  }
  if (2 * censored.timed >= censored.all || 2 * dead.timed <= dead.all) return;
  throw Error(
      "{}, column {}: {} of the {} censored samples have no time. Give --time a column that holds the time of death, "
      "or else of the last follow-up.",
      file, io::in_quotes(column), censored.all - censored.timed, censored.all);
}

}  // namespace

ClinicalTable::ClinicalTable(const ClinicalOptions& options)
    : options_(options),
      table_(read_covariate_table(options.path, options.categorical, options.literal)),
      covariate_columns_(choose_columns(table_, options.covariate_names)),
      lacks_covariate_(missing_in_any(table_, covariate_columns_)) {
  static_cast<void>(choose_columns(table_, options.strata));
  if (!covariate_columns_.empty()) static_cast<void>(choose_columns(table_, options.categorical));
}

// Numbered in the order of their names, so that the order of the rows does not matter.
std::vector<int> ClinicalTable::strata() const {
  const std::vector<const io::Column*> columns = choose_columns(table_, options_.strata);
  std::vector<int> strata(table_.n_rows(), columns.empty() ? 0 : -1);
  if (columns.empty()) return strata;
  const std::vector<bool> missing = missing_in_any(table_, columns);
  Rows rows;
  for (std::size_t row = 0; row < missing.size(); ++row) {
    if (!missing[row]) rows.push_back(row);
  }
  std::vector<stats::Covariate> categories;
  for (const io::Column* column : columns) categories.push_back(make_categories(table_, *column, rows));
  const std::vector<int> numbers = stats::combinations(categories, std::ssize(rows));
  for (std::size_t i = 0; i < rows.size(); ++i) strata[rows[i]] = numbers[i];
  if (const std::size_t n_strata = std::ranges::max(strata) + 1; 3 * n_strata > 2 * table_.n_rows()) {
    throw Error(
        "{}: --strata {} makes {} strata of {} rows, so few samples could be compared. Name a column of categories.",
        table_.file, io::listed(options_.strata), n_strata, table_.n_rows());
  }
  return strata;
}

void ClinicalTable::read_outcomes(const Rows& rows) {
  const bool has_entries = !options_.entry.empty();
  const std::vector<std::optional<bool>> events =
      read_events(table_, table_.column(options_.status_column()), rows,
                  options_.censored.empty() ? OneMeans::event : OneMeans::censored);
  std::vector<double> times =
      read_times(table_, table_.column(options_.time), rows, has_entries ? TimeRole::exit : TimeRole::follow_up);
  std::vector<double> entries = has_entries ? read_times(table_, table_.column(options_.entry), rows, TimeRole::entry)
                                            : std::vector(rows.size(), stats::Outcome().entry);
  refuse_censoring_without_times(times, events, table_.file, options_.time);
  if (!options_.literal) join_near_ties(times, entries);

  const std::vector<int> stratum_of = strata();
  outcomes_.assign(table_.n_rows(), std::nullopt);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (entries[i] > times[i]) {
      throw Error("{}: the entry {} is after the time {}. --entry and --time must be on one scale, such as age.",
                  table_.place(table_.column(options_.entry), rows[i]), entries[i], times[i]);
    }
    if (events[i] && entries[i] < times[i] && stratum_of[rows[i]] >= 0)
      outcomes_[rows[i]] = stats::Outcome{times[i], *events[i], entries[i], stratum_of[rows[i]]};
  }
}

std::size_t ClinicalTable::narrow(SampleJoin& join) {
  const std::size_t handle = join.intersect(table_.ids, table_.file);
  read_outcomes(join.rows(handle));
  std::vector<bool> without_outcome;
  for (const std::optional<stats::Outcome>& outcome : outcomes_) without_outcome.push_back(!outcome);
  join.drop(handle, without_outcome, "an incomplete outcome, or no time at risk");
  drop_incomplete(join, handle, table_, covariate_columns_);
  return handle;
}

stats::Outcomes ClinicalTable::outcomes(const Rows& rows) const {
  stats::Outcomes all;
  for (const std::size_t row : rows) all.push_back(*outcomes_[row]);
  require_events(all);
  return all;
}

void ClinicalTable::require_events(const stats::Outcomes& outcomes) const {
  const bool has_events = std::ranges::any_of(outcomes, &stats::Outcome::died);
  if (has_events && outcomes.size() >= 4) return;
  throw Error("{}, column {}: there are {} among the {} complete samples. Check --time, --event and --covar-name.",
              table_.file, io::in_quotes(options_.status_column()), has_events ? "too few outcomes" : "no events",
              outcomes.size());
}

std::vector<stats::Covariate> ClinicalTable::covariates(const Rows& rows, Log& log) const {
  return make_covariates(table_, covariate_columns_, rows, log);
}

}  // namespace composcan::engine
