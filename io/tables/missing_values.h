#pragma once

// Words and numbers that stand for a missing value, where only the rest of the column shows that they do.

#include <span>

#include "io/tables/table.h"

namespace composcan::io {

// "Unknown", "Not Reported" and the like, which are no number and no event.
[[nodiscard]] bool gives_no_answer(std::string_view cell);

// Numbers such as -9 and 999 that lie apart from a column's other values.
struct MissingCodes {
  std::vector<double> certain;
  std::vector<double> possible;
};
[[nodiscard]] MissingCodes missing_codes_among(std::span<const double> values);

struct MissingValues {
  std::vector<bool> in_row;
  std::vector<std::string> codes;  // how they were written, but for NA and its relatives

  // For the log: " (written as '-999')", or nothing.
  [[nodiscard]] std::string remark() const;
};
// In a column that is marked as categorical, codes are categories. Among other text, so is "unknown".
[[nodiscard]] MissingValues missing_values(const Table& table, const Column& column);

// `values` are the column's numbers in these rows.
void refuse_possible_codes(const Table& table, const Column& column, std::span<const std::size_t> rows,
                           std::span<const double> values);

}  // namespace composcan::io
