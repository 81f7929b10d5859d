#include "engine/survival/clinical_table.h"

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

ClinicalTable::ClinicalTable(const ClinicalOptions& options)
    : options_(options),
      table_(io::read_sample_table(options.path)),
      covariate_columns_(choose_columns(table_, options.covariate_names, false)) {}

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
  return died && !std::isnan(time) ? std::optional(stats::Outcome{time, *died}) : std::nullopt;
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
    count.timed += outcome_in(row) ? 1 : 0;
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
