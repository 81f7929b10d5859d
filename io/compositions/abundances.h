#pragma once

// Which columns of a table are the abundances of cell types. What clearly is none is left out, with a note in the log.
// A doubtful column is an error, which --cell-types or --drop-columns settles.

#include "io/compositions/composition_file.h"

namespace composcan::io {

// CIBERSORT's fit statistics and xCell's totals.
[[nodiscard]] bool names_a_fit_statistic(std::string_view name);

// A fit statistic, a total or a fact about the sample, whatever the other columns are.
[[nodiscard]] bool names_no_abundance(std::string_view name);

// By names, before the numbers are read. The names of the columns that are left out become empty.
void leave_out_by_name(std::vector<std::string>& names, const std::string& file, Log& log);

// By names and numbers: the other measures of a blood count, shares beside counts, totals and subtotals, and so on.
void leave_out_by_numbers(CompositionFile& composition, Log& log);

// Whole numbers whose rows do not sum to about 100.
[[nodiscard]] bool holds_counts(const CompositionFile& composition);

void refuse_distance_matrix(const CompositionFile& composition);

// Without the "_CIBERSORT" or the like that TIMER2.0 appends.
[[nodiscard]] std::string_view without_method(std::string_view name);

}  // namespace composcan::io
