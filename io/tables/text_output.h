#pragma once

// Tab-separated output. A scan prints hundreds of millions of numbers, so they have a printer of their own.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

// Users' text as one cell: control characters become spaces, text with a quote in it is quoted, and a spreadsheet
// formula gets a leading apostrophe.
[[nodiscard]] std::string as_cell(std::string_view text);
[[nodiscard]] bool is_plain_cell(std::string_view text);
// Takes those quotes and that apostrophe off again.
[[nodiscard]] std::string from_cell(std::string_view cell);

// Each writes at most kLongestNumber bytes and returns the end. NaN is NA.
inline constexpr std::size_t kLongestNumber = 40;

// Like printf's %g, to 6 or 12 significant digits.
template <int kDigits>
char* print_number(char* out, double value);

// exp(log_p) to 6 digits, however small: 3.1e-412 is possible.
char* print_probability(char* out, double log_p);

class RowWriter {
 public:
  RowWriter& text(std::string_view cell) { return is_plain_cell(cell) ? written(cell) : written(as_cell(cell)); }

  // One or more cells that were written before.
  RowWriter& written(std::string_view cells) {
    char* out = room(cells.size());
    return close(out + cells.copy(out, cells.size()));
  }
  RowWriter& integer(std::int64_t value);
  template <int kDigits = 6>
  RowWriter& number(double value) {
    return close(print_number<kDigits>(room(kLongestNumber), value));
  }
  RowWriter& probability(double log_p) { return close(print_probability(room(kLongestNumber), log_p)); }

  void end_row() { bytes_[size_ - 1] = '\n'; }
  void row(const std::vector<std::string>& cells);

  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  char* room(std::size_t count) {
    if (size_ + count >= bytes_.size()) bytes_.resize(2 * (size_ + count) + 1);
    return bytes_.data() + size_;
  }
  RowWriter& close(char* end) {
    *end = '\t';
    size_ = static_cast<std::size_t>(end + 1 - bytes_.data());
    return *this;
  }

  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

[[nodiscard]] std::string probability_text(double log_p);
// The same to two digits, for people to read.
[[nodiscard]] std::string short_probability(double log_p);

// The natural logarithm of a p-value as C spells it, however small; NaN if the text is no number.
[[nodiscard]] double parse_log_probability(std::string_view text);

}  // namespace composcan::io
