#pragma once

// Numbers as tables spell them.

#include <optional>
#include <string>
#include <string_view>

namespace composcan::io {

// An empty cell, NA, NaN, "." and their relatives.
[[nodiscard]] bool is_missing(std::string_view cell);

// Digits with signs and separators, whether or not they make a number that we can read.
[[nodiscard]] bool looks_numeric(std::string_view cell);

// Learns from a table's cells whether its decimal mark is a point or a comma.
class NumberFormat {
 public:
  explicit NumberFormat(char separator = '\t') : semicolons_(separator == ';') {}

  void learn(std::string_view cell);
  void learn(const NumberFormat& other);

  // Nothing for text, infinities and ambiguous spellings such as 1,234.
  [[nodiscard]] std::optional<double> parse(std::string_view cell) const;

  // The cell as C would spell it: with a point, and without a plus or a typographic minus.
  [[nodiscard]] std::string plain_spelling(std::string_view cell) const;

  // Why parse() gave nothing, and what to try.
  [[nodiscard]] std::string complaint(std::string_view cell) const;

 private:
  [[nodiscard]] bool is_ambiguous(std::string_view cell) const;

  bool semicolons_;
  bool seen_decimal_comma_ = false;
  bool seen_decimal_point_ = false;
};

}  // namespace composcan::io
