#pragma once

#include <cstdint>
#include <string>

namespace composcan {

// A p-value is computed as its natural logarithm, and a label as an index among the column's labels.
enum class ColumnKind : std::uint8_t { other, p_value, slope, standard_error, label };

// A column of a scan's table. Readers of results go by its kind.
struct ResultColumn {
  std::string name;
  ColumnKind kind = ColumnKind::other;
  std::string trait;  // ties together a slope, its standard error and its p-value, or a label and its p-value

  bool operator==(const ResultColumn&) const = default;
};

}  // namespace composcan
