#include "engine/samples/outcome_columns.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "io/tables/missing_values.h"
#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

constexpr double kRoundOff = 0x1p-26;  // the square root of a double's precision
constexpr std::string_view kDeathWords = "dead death died deceased";

// Whether the event happened, for words that say so whatever their column is called.
std::optional<bool> parse_status(std::string_view word) {
  if (io::is_named(word, kDeathWords) ||
      io::is_named(word, "event relapse relapsed recurred recurrence progressed progression recurredprogressed"))
    return true;
  if (io::is_named(word, "alive living survived censored noevent diseasefree eventfree losttofollowup")) return false;
  return std::nullopt;
}

std::optional<bool> parse_flag(const io::Table& table, std::string_view word) {
  const auto number = table.numbers.parse(word);
  if (number == 1 || io::is_named(word, "true t yes y")) return true;
  if (number == 0 || io::is_named(word, "false f no n")) return false;
  return std::nullopt;
}

std::optional<OneMeans> meaning_by_name(const std::string& column) {
  const std::string name = io::loose_name(column);
  const io::NameWords words(column);
  if (name.ends_with("cnsr") || name.ends_with("cens") || name.find("censor") != std::string::npos)
    return OneMeans::censored;
  // Event-free survival is the name of an endpoint, whose status is 1 for the event.
  const bool free_of_events = (name.ends_with("free") && words.size() > 1) || name.ends_with("eventfree");
  const bool alive = name.find("alive") != std::string::npos || name == "isliving" ||
                     words.has("living survived survive survives surviving survivor");
  if (!free_of_events && alive == (words.has(kDeathWords) || words.has("event relapse recurrence progression")))
    return std::nullopt;
  return (alive || free_of_events) != words.has("no not non") ? OneMeans::censored : OneMeans::event;
}

void refuse_contrary_name(const io::Table& table, const io::Column& column, OneMeans one_means) {
  if (table.literal || meaning_by_name(column.name).value_or(one_means) == one_means) return;
  throw Error("{}, column {}: by its name, 1 may mean {}. If not, rename the column.", table.file,
              io::in_quotes(column.name),
              one_means == OneMeans::event ? "alive or censored. If so, name it with --censored in place of --event"
                                           : "the event. If so, name it with --event in place of --censored");
}

bool read_event(const io::Table& table, const io::Column& column, std::size_t row, OneMeans one_means) {
  // cBioPortal writes 1:PROGRESSION and 0:ALIVE OR DEAD TUMOR FREE.
  std::string_view label = column.cells[row];
  const std::string_view code = io::trimmed(io::take_field(label, ':'));
  const std::optional<bool> flag = parse_flag(table, code);
  if (const auto happened = parse_status(flag ? label : column.cells[row])) return *happened;
  if (!flag) {
    throw Error(
        "{}: the event {} is not binary. Code events as 0 and 1, false and true, or alive and dead, and write NA for "
        "a missing one.",
        table.place(column, row), io::in_quotes(column.cells[row]));
  }
  refuse_contrary_name(table, column, one_means);
  return *flag == (one_means == OneMeans::event);
}

// As 20090801, 200908, 1082009 or 8012009.
bool spells_a_date(double value) {
  if (value != std::floor(value) || value < 1e5 || value >= 1e8) return false;
  const auto digits = static_cast<int>(value);
  const auto is_date = [](int year, int month, int day) {
    return year >= 1900 && year <= 2100 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  };
  return is_date(digits / 10000, digits / 100 % 100, digits % 100) || is_date(digits / 100, digits % 100, 1) ||
         is_date(digits % 10000, digits / 10000 % 100, digits / 1000000) ||
         is_date(digits % 10000, digits / 1000000, digits / 10000 % 100);
}

// As 2009-08-01, 1/8/2009, 01.08.09 or 01AUG2009.
bool is_written_date(std::string_view cell) {
  const io::NameWords parts(cell);
  return parts.size() >= 3 && io::looks_numeric(parts[2]) && !io::parse_exactly<double>(cell) &&
         cell.find(',') == std::string_view::npos;
}

[[noreturn]] void refuse_dates(const io::Table& table, const io::Column& column, std::size_t row, bool could_be_scale) {
  throw Error("{}: {} looks like a date. Give the time since the start of follow-up{}.", table.place(column, row),
              io::in_quotes(column.cells[row]),
              could_be_scale ? " or, if this is the scale that you want, name the column of each start with --entry"
                             : ": the difference of two dates, in days or years");
}

// Ages in days can reach 32,000, which is 1987 in a spreadsheet, but not for a whole cohort.
bool is_calendar_scale(const std::string& name, const std::vector<double>& times) {
  const auto [first, last] = std::ranges::minmax(times);
  const io::NameWords words(name);
  const bool years = first >= 1900 && last <= 2100;
  const bool spreadsheet_days = first >= 25569 && last > 36526 && last <= 73050;  // from 1970, and beyond 2000
  const bool unix_seconds = first >= 6e8 && last <= 4.1e9;
  return years || spreadsheet_days || unix_seconds || (words.has("date dt adt dod") && first > last / 4);
}

}  // namespace

std::vector<std::optional<bool>> read_events(const io::Table& table, const io::Column& column, const Rows& rows,
                                             OneMeans one_means) {
  const std::vector<bool> missing = io::missing_values(table, column).in_row;
  std::unordered_map<std::string_view, std::optional<bool>> meanings;
  std::vector<std::optional<bool>> events;
  for (const std::size_t row : rows) {
    const auto [entry, is_new] = meanings.try_emplace(column.cells[row]);
    if (is_new && !missing[row] && !io::gives_no_answer(column.cells[row]))
      entry->second = read_event(table, column, row, one_means);
    events.push_back(entry->second);
  }
  return events;
}

std::vector<double> read_times(const io::Table& table, const io::Column& column, const Rows& rows, TimeRole role) {
  const std::vector<bool> missing = io::missing_values(table, column).in_row;
  Rows timed;
  std::vector<double> known;
  for (const std::size_t row : rows) {
    if (missing[row]) continue;
    if (timed.empty() && is_written_date(column.cells[row])) refuse_dates(table, column, row, false);
    timed.push_back(row);
    known.push_back(table.number(column, row));
    if (role == TimeRole::entry || known.back() >= 0) continue;
    if (known.back() < -kRoundOff)
      throw Error("{}: the time {} is negative. Correct it, or write NA.", table.place(column, row), known.back());
    known.back() = 0;
  }
  if (!known.empty() && !table.literal) {
    io::refuse_possible_codes(table, column, timed, known);
    if (2 * std::ranges::count_if(known, spells_a_date) > std::ssize(known))
      refuse_dates(table, column, timed[0], false);
    if (role == TimeRole::follow_up && is_calendar_scale(column.name, known))
      refuse_dates(table, column, timed[0], true);
  }
  std::vector<double> times;
  auto next = known.begin();
  for (const std::size_t row : rows) times.push_back(missing[row] ? std::nan("") : *next++);
  return times;
}

void join_near_ties(std::vector<double>& times, std::vector<double>& entries) {
  std::vector<double*> finite;
  for (std::vector<double>* column : {&times, &entries}) {
    for (double& time : *column) {
      if (std::isfinite(time)) finite.push_back(&time);
    }
  }
  std::vector<double> distinct;
  for (const double* time : finite) distinct.push_back(*time);
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  double mean_size = 0;
  for (const double time : distinct) mean_size += std::abs(time) / static_cast<double>(distinct.size());
  const double tolerance = kRoundOff * std::max(1.0, mean_size);
  std::vector<double> firsts;
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    if (i == 0 || distinct[i] - distinct[i - 1] > tolerance) firsts.push_back(distinct[i]);
  }
  if (firsts.size() == distinct.size()) return;
  for (double* time : finite) *time = std::ranges::upper_bound(firsts, *time)[-1];
}

}  // namespace composcan::engine
