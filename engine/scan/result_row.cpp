#include "engine/scan/result_row.h"

#include <cmath>

#include "io/results/results.h"

namespace composcan::engine {

std::vector<ResultColumn> result_columns(const stats::TestSuite& tests) {
  std::vector<ResultColumn> columns;
  for (const char* name : io::kLeadingColumns) columns.push_back({name});
  columns.insert(columns.end(), tests.columns().begin(), tests.columns().end());
  columns.push_back({io::kHweColumn});
  return columns;
}

// Rounded, so that the manifest is the same on every processor.
std::vector<double> effect_correlations(const stats::TestSuite& tests) {
  for (const stats::TestSuite::PlacedTest& placed : tests.tests()) {
    const Matrix rounded = (1e5 * placed.test->correlations()).array().round() / 1e5;
    if (rounded.size() > 0) return {rounded.data(), rounded.data() + rounded.size()};
  }
  return {};
}

void write_leading_cells(const io::Variant& variant, const FilteredVariant& prepared, io::RowWriter& row) {
  row.text(variant.chromosome).integer(variant.position);
  row.text(variant.effect_allele).text(variant.other_allele);
  row.number(allele_frequency(prepared.summary)).integer(prepared.summary.n_called).number(prepared.quality);
  variant.id.empty() ? row.text(variant_id(variant)) : row.text(variant.id);
}

void write_test_cells(const stats::TestSuite& tests, const double* values, io::RowWriter& row) {
  for (const stats::TestSuite::Column& column : tests.columns()) {
    const double value = values[column.slot];
    if (column.kind == ColumnKind::p_value) {
      row.probability(value);
    } else if (column.kind == ColumnKind::label && !std::isnan(value)) {
      row.text(column.labels[static_cast<std::size_t>(value)]);
    } else {
      row.number(value);
    }
  }
}

}  // namespace composcan::engine
