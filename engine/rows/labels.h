#pragma once

// Columns of labels, such as `lineage`, say what a variant moves.

#include <cmath>

#include "io/results/results.h"

namespace composcan::engine {

struct LabelColumn {
  std::size_t label;
  std::size_t p_value;
  std::size_t combined_p;
};

[[nodiscard]] inline std::vector<LabelColumn> label_columns(const io::Results& results) {
  std::vector<LabelColumn> labels;
  for (std::size_t c = 0; c < results.columns().size(); ++c) {
    if (results.columns()[c].kind != ColumnKind::label) continue;
    if (const auto p = results.column_of(ColumnKind::p_value, results.columns()[c].trait))
      labels.push_back({c, *p, results.p_column("p_value")});
  }
  return labels;
}

// Every row has a best lineage, but it is worth naming only if its own test is suggestive, and has a quarter of
// the variant's whole -log p: a strong change in spread moves some lineage a little. Empty otherwise.

[[nodiscard]] inline std::string what_moved(const std::vector<LabelColumn>& labels, const io::Row& row) {
  for (const LabelColumn column : labels) {
    const double bar = std::min(std::log(1e-5), row.log_p(column.combined_p) / 4);
    if (row.log_p(column.p_value) <= bar) return row.text(column.label);
  }
  return "";
}

}  // namespace composcan::engine
