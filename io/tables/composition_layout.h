#pragma once

#include "io/tables/composition_file.h"
#include "io/tables/table.h"

namespace composcan::io {

// The table with a row for each sample and a column for each cell type, however the file had them.
[[nodiscard]] SampleTable with_samples_in_rows(Table table, const CompositionChoices& choices, Log& log);

// CIBERSORT's fit statistics and xCell's totals.
[[nodiscard]] bool names_a_summary(const std::string& column);

}  // namespace composcan::io
