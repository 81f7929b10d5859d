#pragma once

// Columns of labels, such as `lineage`, say what a variant moves.

#include <cmath>

#include "io/results/results.h"
#include "io/tables/text_output.h"

namespace composcan::engine {

struct LabelColumn {
  std::size_t label;
  std::size_t p_value;
};

[[nodiscard]] inline std::vector<LabelColumn> label_columns(const io::Results& results) {
  std::vector<LabelColumn> labels;
  for (std::size_t c = 0; c < results.columns().size(); ++c) {
    if (results.columns()[c].kind != ColumnKind::label) continue;
    if (const auto p = results.column_of(ColumnKind::p_value, results.columns()[c].trait)) labels.push_back({c, *p});
  }
  return labels;
}

// Every row has a best lineage, but it is worth naming only if its own test is suggestive. Empty otherwise.
template <class Fields>
[[nodiscard]] std::string what_moved(const std::vector<LabelColumn>& labels, const Fields& fields) {
  for (const LabelColumn column : labels) {
    if (io::parse_log_probability(fields[column.p_value]) <= std::log(1e-5)) return std::string(fields[column.label]);
  }
  return "";
}

}  // namespace composcan::engine
