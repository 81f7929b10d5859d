#include "io/tables/missing_values.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

// Words that are missing values even in a column of categories.
bool says_absent(std::string_view cell) {
  return is_named(cell, "notreported notavailable notapplicable notevaluated notrecorded notcollected notprovided") ||
         (cell.starts_with('[') && is_named(cell, "unknown discrepancy pending")) ||
         (cell.starts_with('#') && is_named(cell, "value div0 null num ref")) || cell == "--" || cell == "n.a.";
}

// 999, -99, 8888, 9998, 999.9 and so on, which are seldom real values. The flag is set if all digits are 9.
const std::map<double, bool>& long_codes() {
  static const std::map<double, bool> kCodes = [] {
    std::map<double, bool> codes;
    for (double ones = 11; ones < 2e9; ones = 10 * ones + 1) {
      for (const double code :
           {7 * ones, 8 * ones, 9 * ones - 2, 9 * ones - 1, 9 * ones, (90 * ones + 9) / 10, (900 * ones + 99) / 100}) {
        codes[-code] = code >= 9 * ones;
        if (ones > 11) codes[code] = code >= 9 * ones;
      }
    }
    return codes;
  }();
  return kCodes;
}

bool is_short_code(double value) {
  return value == -1 || value == -2 || value == -3 || value == -7 || value == -8 || value == -9 || value == 9 ||
         value == 99;
}

bool may_be_long_code(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("-\xE2\x88\x92"), cell.size()));
  return cell.size() > 1 && cell[0] >= '7' && cell[0] <= '9' &&
         (cell[0] == cell[1] || (cell[0] == '9' && cell[1] >= '7'));
}

// Whether the small negative numbers belong to a scale such as -1 and 1, or -2 to 3.
bool continue_the_scale(const std::map<double, std::size_t>& counts, double lowest_other, double highest_other) {
  const auto first = counts.lower_bound(-9);
  const double depth = -first->first;
  const bool unbroken = lowest_other == 0 && static_cast<double>(std::distance(first, counts.lower_bound(0))) == depth;
  return highest_other == depth || (unbroken && (depth == 3 || highest_other <= 3 * depth));
}

}  // namespace

bool gives_no_answer(std::string_view cell) {
  if (looks_numeric(cell)) return false;
  return is_missing(cell) || says_absent(cell) || cell == "?" || cell == "None" ||
         is_named(cell, "unknown unk missing notknown donotknow dontknow prefernottoanswer refused");
}

MissingCodes missing_codes_among(std::span<const double> values) {
  std::map<double, std::size_t> counts;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const double value : values) {
    if (is_short_code(value) || (std::abs(value) >= 77 && long_codes().contains(value))) {
      ++counts[value];
    } else if (!std::isnan(value)) {
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
  }
  MissingCodes codes;
  const double range = highest - lowest;
  for (const auto& [code, count] : counts) {
    const double gap = code < 0 ? lowest - code : code - highest;
    if (range < 0 || gap <= 0) continue;
    const bool only_negative = code < 0 && lowest >= 0;
    bool possible = false;
    if (!is_short_code(code)) {
      if ((only_negative || (gap > range && range > 0)) && (count > 1 || long_codes().at(code))) {
        codes.certain.push_back(code);
        continue;
      }
      possible = only_negative || gap > range / (count > 1 ? 10 : 1);
    } else if (code < 0) {
      possible = only_negative ? !continue_the_scale(counts, lowest, highest) : gap > range;
    } else {
      possible = range > 0 && (count > 2 ? gap > range / 2 : code == 99 && gap > 2 * range);
    }
    if (possible) codes.possible.push_back(code);
  }
  return codes;
}

std::string MissingValues::remark() const { return codes.empty() ? "" : " (written as " + listed(codes) + ")"; }

MissingValues missing_values(const Table& table, const Column& column) {
  MissingValues missing;
  std::vector<std::size_t> suspects;
  std::unordered_map<std::string_view, bool> words;
  const auto is_suspect = [&](std::string_view cell) {
    if (looks_numeric(cell)) return may_be_long_code(cell);
    const auto [entry, is_new] = words.try_emplace(cell);
    if (is_new) entry->second = gives_no_answer(cell);
    return entry->second;
  };
  for (const std::string_view cell : column.cells) {
    missing.in_row.push_back(is_missing(cell));
    if (!missing.in_row.back() && is_suspect(cell)) suspects.push_back(missing.in_row.size() - 1);
  }
  if (suspects.empty() || column.categorical || table.literal) return missing;
  const bool numeric = Table::is_numeric(column);
  std::vector<double> values;
  for (const std::string_view cell : column.cells) values.push_back(table.numbers.parse(cell).value_or(std::nan("")));
  const std::vector<double> certain = missing_codes_among(values).certain;
  std::set<std::string_view> codes;
  for (const std::size_t row : suspects) {
    const std::string_view cell = column.cells[row];
    missing.in_row[row] =
        numeric ? gives_no_answer(cell) || std::ranges::count(certain, values[row]) > 0 : says_absent(cell);
    if (missing.in_row[row]) codes.insert(cell);
  }
  missing.codes.assign(codes.begin(), codes.end());
  return missing;
}

void refuse_possible_codes(const Table& table, const Column& column, std::span<const std::size_t> rows,
                           std::span<const double> values) {
  const std::vector<double> possible = missing_codes_among(values).possible;
  if (possible.empty() || table.literal) return;
  throw Error(
      "{}: {} may be {} code for a missing value. Write NA if it is. If it is not, add a constant to the column, or "
      "name a column of categories with --categorical.",
      table.place(column, rows[std::ranges::find(values, possible[0]) - values.begin()]), possible[0],
      possible[0] == -9 ? "PLINK's" : "a");
}

}  // namespace composcan::io
