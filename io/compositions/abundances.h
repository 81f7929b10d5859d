#pragma once

// Which columns of a table are the abundances of cell types. What clearly is none is left out, with a note in the log.
// A doubtful column is an error, which --cell-types or --drop-columns settles.

#include <cmath>

#include "io/compositions/composition_file.h"

namespace composcan::io {

// A missing value counts as whole.
[[nodiscard]] inline bool is_whole(double value) { return value == std::round(value) || std::isnan(value); }

// By names, before the numbers are read. The names of the columns that are left out become empty.
void leave_out_by_name(std::vector<std::string>& names, const std::string& file, Log& log);

// By names and numbers: the other measures of a blood count, shares beside counts, totals and subtotals, and so on.
void leave_out_by_numbers(CompositionFile& composition, Log& log);

}  // namespace composcan::io
