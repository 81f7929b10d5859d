#include "engine/survival/clinical_table.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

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

ClinicalTable::ClinicalTable(const ClinicalOptions& options)
    : options_(options),
      table_(io::read_sample_table(options.path)),
      covariate_columns_(choose_columns(table_, options.covariate_names, false)) {
  number_strata();
}

// In the order of their names, so that the order of the rows does not matter.
void ClinicalTable::number_strata() {
  const std::vector<const io::Column*> columns = choose_columns(table_, options_.strata, false);
  strata_.assign(table_.n_rows(), 0);
  if (columns.empty()) return;
  std::map<std::string, Rows> rows_of;
  for (std::size_t row = 0; row < table_.n_rows(); ++row) {
    std::string name;
    for (const io::Column* column : columns) {
      const auto number = table_.numbers.parse(column->cells[row]);
      name += (number ? fmt::to_string(*number) : io::case_folded(column->cells[row])) + '\t';
      if (io::is_missing(column->cells[row])) strata_[row] = -1;
    }
    if (strata_[row] == 0) rows_of[name].push_back(row);
  }
  if (3 * rows_of.size() > 2 * table_.n_rows()) {
    throw Error(
        "{}: --strata {} makes {} strata of {} rows, so few samples could be compared. Name a column of categories.",
        table_.file, io::listed(options_.strata), rows_of.size(), table_.n_rows());
  }
  for (int stratum = 0; const auto& [name, rows] : rows_of) {
    for (const std::size_t row : rows) strata_[row] = stratum;
    ++stratum;
  }
}

std::optional<bool> ClinicalTable::event_in(std::size_t row) const {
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

std::optional<stats::Outcome> ClinicalTable::outcome_in(std::size_t row) const {
  const io::Column& times = table_.column(options_.time);
  const double time = table_.number(times, row);
  if (time < 0) throw Error("{}: the time {} is negative. Correct it, or write NA.", table_.place(times, row), time);
  const std::optional<bool> died = event_in(row);
  const double entry =
      options_.entry.empty() ? stats::Outcome().entry : table_.number(table_.column(options_.entry), row);
  if (entry > time) {
    throw Error("{}: the entry {} is after the time {}. --entry and --time must be on one scale, such as age.",
                table_.place(table_.column(options_.entry), row), entry, time);
  }
  return died && entry < time && strata_[row] >= 0 ? std::optional(stats::Outcome{time, *died, entry, strata_[row]})
                                                   : std::nullopt;
}

std::size_t ClinicalTable::narrow(SampleJoin& join) const {
  const std::size_t handle = join.intersect(table_.ids, table_.file);
  refuse_censoring_without_times(join.rows(handle));
  std::vector<bool> without_outcome(table_.n_rows());
  for (const std::size_t row : join.rows(handle)) without_outcome[row] = !outcome_in(row);
  join.drop(handle, without_outcome, "an incomplete outcome, or no time at risk");
  drop_incomplete(join, handle, covariate_columns_);
  return handle;
}

stats::Outcomes ClinicalTable::outcomes(const Rows& rows) const {
  stats::Outcomes all;
  for (const std::size_t row : rows) all.push_back(*outcome_in(row));
  require_events(all);
  return all;
}

// A column such as days_to_death would leave the dead alone in the analysis.
void ClinicalTable::refuse_censoring_without_times(const Rows& rows) const {
  struct Count {
    std::size_t all = 0;
    std::size_t timed = 0;
  } dead, censored;
  for (const std::size_t row : rows) {
    const std::optional<bool> died = event_in(row);
    if (!died) continue;
    Count& count = *died ? dead : censored;
    ++count.all;
    count.timed += io::is_missing(table_.column(options_.time).cells[row]) ? 0 : 1;
  }
  if (2 * censored.timed >= censored.all || 2 * dead.timed <= dead.all) return;
  throw Error(
      "{}, column {}: {} of the {} censored samples have no time. Give --time a column that holds the time of death, "
      "or else of the last follow-up.",
      table_.file, io::in_quotes(options_.time), censored.all - censored.timed, censored.all);
}

bool ClinicalTable::has_covariates(std::size_t row) const {
  return std::ranges::none_of(covariate_columns_,
                              [row](const io::Column* column) { return io::is_missing(column->cells[row]); });
}

void ClinicalTable::require_events(const stats::Outcomes& outcomes) const {
  const bool has_events = std::ranges::any_of(outcomes, &stats::Outcome::died);
  if (has_events && outcomes.size() >= 4) return;
  throw Error("{}, column {}: there are {} among the {} complete samples. Check --time, --event and --covar-name.",
              table_.file, io::in_quotes(options_.status_column()), has_events ? "too few outcomes" : "no events",
              outcomes.size());
}

std::vector<stats::Covariate> ClinicalTable::covariates(const Rows& rows, Log& log) const {
  return make_covariates(table_, covariate_columns_, rows, options_.categorical, log);
}

}  // namespace composcan::engine
