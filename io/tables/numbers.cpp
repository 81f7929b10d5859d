#include "io/tables/numbers.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text.h"

namespace composcan::io {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

std::string_view unsigned_part(std::string_view cell) {
  if (cell.starts_with(kMinusSign)) return cell.substr(kMinusSign.size());
  return cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
}

// "1,234" and "12,345,678", but not "0,123", "1,23" or "1234,567".
bool may_be_grouped(std::string_view cell, char mark) {
  cell = unsigned_part(cell);
  const std::size_t lead = cell.find_first_not_of(kDigits);
  if (lead == 0 || lead > 3 || cell.front() == '0' || (cell.size() - lead) % 4 != 0) return false;
  for (std::size_t i = lead; i < cell.size(); ++i) {
    if ((i - lead) % 4 == 0 ? cell[i] != mark : kDigits.find(cell[i]) == std::string_view::npos) return false;
  }
  return true;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

bool is_missing(std::string_view cell) {
  if (!cell.empty() && is_digit(cell[0])) return false;
  constexpr std::array<std::string_view, 10> kWords{"", ".", "-", "na", "n/a", "#n/a", "#na", "nan", "<na>", "null"};
  constexpr std::array<std::string_view, 5> kOfTcga{"[Not Available]", "[Not Applicable]", "[Not Evaluated]",
                                                    "[Unknown]", "'--"};
  return (cell.size() <= 4 && std::ranges::count(kWords, lower_case(cell)) > 0) ||
         std::ranges::count(kOfTcga, cell) > 0;
}

bool looks_numeric(std::string_view cell) {
  cell = unsigned_part(cell);
  if (!cell.empty() && is_digit(cell[0]) && std::ranges::all_of(cell, [](char c) { return is_digit(c) || c == '.'; }))
    return true;
  const std::size_t exponent = cell.find_first_of("eE");
  if (exponent != std::string_view::npos && !parse_exactly<unsigned>(unsigned_part(cell.substr(exponent + 1))))
    return false;
  cell = cell.substr(0, exponent);
  return cell.find_first_of(kDigits) != std::string_view::npos &&
         cell.find_first_not_of("0123456789.,'% \xC2\xA0\xE2\x80\xAF") == std::string_view::npos;
}

void NumberFormat::learn(std::string_view cell) {
  const auto is_decimal_mark = [cell](char mark) {
    return std::ranges::count(cell, mark) == 1 && looks_numeric(cell) && !may_be_grouped(cell, mark);
  };
  seen_decimal_point_ = seen_decimal_point_ || is_decimal_mark('.');
  seen_decimal_comma_ = seen_decimal_comma_ || is_decimal_mark(',');
}

void NumberFormat::learn(const NumberFormat& other) {
  seen_decimal_point_ |= other.seen_decimal_point_;
  seen_decimal_comma_ |= other.seen_decimal_comma_;
}

// Semicolons separate fields where the comma is the decimal mark and the point groups thousands.
bool NumberFormat::is_ambiguous(std::string_view cell) const {
  if (may_be_grouped(cell, ',')) return seen_decimal_point_ || !(seen_decimal_comma_ || semicolons_);
  return may_be_grouped(cell, '.') && (seen_decimal_comma_ || (semicolons_ && !seen_decimal_point_));
}

std::string NumberFormat::plain_spelling(std::string_view cell) const {
  std::string plain(cell.starts_with('-') || cell.starts_with(kMinusSign) ? "-" : "");
  plain += unsigned_part(cell);
  if (!is_ambiguous(cell)) std::ranges::replace(plain, ',', '.');
  return plain;
}

std::optional<double> NumberFormat::parse(std::string_view cell) const {
  if ((seen_decimal_comma_ || semicolons_) && is_ambiguous(cell)) return std::nullopt;
  auto value = parse_exactly<double>(cell);
  if (!value) {
    const bool percent = cell.ends_with('%');
    value = parse_exactly<double>(plain_spelling(trimmed(cell.substr(0, cell.size() - (percent ? 1 : 0)))));
    if (value && percent) *value /= 100;
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string NumberFormat::complaint(std::string_view cell) const {
  if (!looks_numeric(cell)) return in_quotes(cell) + " is not a number. Correct it, or write NA if it is missing.";
  return in_quotes(cell) +
         (is_ambiguous(cell) ? " could have a decimal mark or a thousands separator." : " is not a plain number.") +
         " Save the table with decimal points and without thousands separators.";
}

}  // namespace composcan::io
