#pragma once

// The cells of a variant's row of results.

#include "engine/setup/loaded_scan.h"
#include "io/tables/text_output.h"

namespace composcan::engine {

[[nodiscard]] std::vector<ResultColumn> result_columns(const stats::TestSuite& tests);
// As ShardRecord holds them.
[[nodiscard]] std::vector<double> effect_correlations(const stats::TestSuite& tests);

// The cells of io::kLeadingColumns.
void write_leading_cells(const io::Variant& variant, const FilteredVariant& prepared, io::RowWriter& row);
// The cells that follow those, from the variant's values.
void write_test_cells(const stats::TestSuite& tests, const double* values, io::RowWriter& row);

}  // namespace composcan::engine
