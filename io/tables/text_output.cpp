#include "io/tables/text_output.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numbers>

#include <fmt/core.h>

#include "io/text.h"

namespace composcan::io {
namespace {

constexpr int kLargestPower = 40;

constexpr auto kPowersOfTen = [] {
  std::array<double, 2 * kLargestPower + 1> powers{};
  long double power = 1;
  for (int i = 0; i <= kLargestPower; ++i, power *= 10) {
    powers[kLargestPower + i] = static_cast<double>(power);
    powers[kLargestPower - i] = static_cast<double>(1 / power);
  }
  return powers;
}();

double power_of_ten(int exponent) { return kPowersOfTen[kLargestPower + exponent]; }

// The six digits of a number below a million, as values 0-9, the first in the lowest byte.
std::uint64_t six_digits(std::uint64_t number) {
  const std::uint64_t pairs = number / 10000 | (number / 100 % 100) << 16 | (number % 100) << 32;
  const std::uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f;
  return tens | (pairs - 10 * tens) << 8;
}

// Prints digits x 10^(exponent - kDigits + 1), where digits has exactly kDigits places.
template <int kDigits>
char* print_decimal(char* out, std::uint64_t digits, long exponent) {
  constexpr std::uint64_t kZeros = 0x3030303030303030;
  // The characters stay in registers: read back from memory at another offset, they would stall the processor.
  __extension__ using Text = std::conditional_t<kDigits <= 6, std::uint64_t, unsigned __int128>;
  Text text = 0;
  int length = 0;
  for (int group = 0; group < kDigits; group += 6) {
    const std::uint64_t values = six_digits(group + 6 < kDigits ? digits / 1000000 : digits % 1000000);
    if (values != 0) length = group + 8 - std::countl_zero(values) / 8;
    text |= Text{values | kZeros} << 8 * group;
  }
  const auto put = [](char* place, Text characters) { std::memcpy(place, &characters, sizeof characters); };
  if (exponent < 0 && exponent >= -4) {
    std::memcpy(out, "0.000000", 8);  // NOLINT(bugprone-not-null-terminated-result)
    put(out + 1 - exponent, text);
    return out + 1 - exponent + length;
  }
  const bool scientific = exponent < 0 || exponent >= kDigits;
  const int whole = scientific ? 1 : static_cast<int>(exponent) + 1;
  put(out, text);
  out[whole] = '.';
  put(out + whole + 1, text >> 8 * whole);
  out += length > whole ? length + 1 : whole;
  if (!scientific) return out;
  *out++ = 'e';
  *out++ = exponent < 0 ? '-' : '+';
  if (std::abs(exponent) < 10) *out++ = '0';
  return std::to_chars(out, out + 20, std::abs(exponent)).ptr;
}

// Prints mantissa x 10^exponent, for a mantissa from 1 to 10.
template <int kDigits>
char* print_scaled(char* out, double mantissa, long exponent) {
  constexpr auto kLowest = static_cast<std::int64_t>(kPowersOfTen[kLargestPower + kDigits - 1]);
  const auto digits = static_cast<std::int64_t>(mantissa * kLowest + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  return digits >= 10 * kLowest ? print_decimal<kDigits>(out, kLowest, exponent + 1)
                                : print_decimal<kDigits>(out, digits, exponent);
}

// What a spreadsheet would run. A sign alone starts ordinary IDs and alleles too.
bool is_formula(std::string_view text) {
  if (text.starts_with('+') || text.starts_with('-')) return text.find_first_of("(|!") != std::string_view::npos;
  return text.starts_with('=') || text.starts_with('@');
}

}  // namespace

template <int kDigits>
char* print_number(char* out, double value) {
  const double size = std::abs(value);
  if (!(size > power_of_ten(1 - kLargestPower) && size < power_of_ten(kLargestPower - 1))) {
    if (std::isnan(value)) return std::copy_n("NA", 2, out);
    if (value == 0) return std::copy_n("0", 1, out);
    return std::to_chars(out, out + kLongestNumber, value, std::chars_format::general, kDigits).ptr;
  }
  *out = '-';
  out += value < 0 ? 1 : 0;
  const int binary_exponent = static_cast<int>(std::bit_cast<std::uint64_t>(size) >> 52) - 1023;
  int exponent = binary_exponent * 1233 >> 12;  // 1233 / 4096 is just below log10(2)
  exponent += size >= power_of_ten(exponent + 1) ? 1 : 0;
  return print_scaled<kDigits>(out, size * power_of_ten(-exponent), exponent);
}

template char* print_number<6>(char*, double);
template char* print_number<12>(char*, double);

char* print_probability(char* out, double log_p) {
  if (!(log_p < -600 && log_p > -1e15)) return print_number<6>(out, std::exp(log_p));
  const double log10_p = log_p / std::numbers::ln10;
  const double exponent = std::floor(log10_p);
  return print_scaled<6>(out, std::pow(10, log10_p - exponent), static_cast<long>(exponent));
}

RowWriter& RowWriter::integer(std::int64_t value) {
  char* out = room(kLongestNumber);
  return close(std::to_chars(out, out + kLongestNumber, value).ptr);
}

void RowWriter::row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) text(cell);
  end_row();
}

bool is_plain_cell(std::string_view text) {
  bool special = false;
  for (const char c : text) special |= c == '"' || static_cast<unsigned char>(c) < ' ';
  return !special && !is_formula(text);
}

std::string as_cell(std::string_view text) {
  std::string cell = is_formula(text) ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  return text.find('"') == std::string_view::npos ? cell : '"' + cell + '"';
}

std::string from_cell(std::string_view cell) {
  if (cell.size() > 1 && cell.starts_with('"')) cell = cell.substr(1, cell.size() - 2);
  if (cell.starts_with('\'') && is_formula(cell.substr(1))) cell.remove_prefix(1);
  std::string text;
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) text += cell[i];
  return text;
}

std::string probability_text(double log_p) {
  std::array<char, kLongestNumber> text{};
  return {text.data(), print_probability(text.data(), log_p)};
}

std::string short_probability(double log_p) {
  if (std::isnan(log_p)) return "NA";
  if (log_p > -600) return fmt::format("{:.2g}", std::exp(log_p));
  const std::string text = probability_text(log_p);
  return text.substr(0, std::min<std::size_t>(3, text.find('e'))) + text.substr(text.find('e'));
}

double parse_log_probability(std::string_view text) {
  if (const auto p = parse_exactly<double>(text); p && (*p == 0 || std::abs(*p) > 1e-300)) return std::log(*p);
  const std::size_t mark = text.find_first_of("eE");
  if (mark == std::string_view::npos) return std::nan("");
  const auto mantissa = parse_exactly<double>(text.substr(0, mark));
  const auto exponent = parse_exactly<long>(text.substr(mark + 1));
  return mantissa && exponent ? std::log(*mantissa) + static_cast<double>(*exponent) * std::numbers::ln10
                              : std::nan("");
}

}  // namespace composcan::io
