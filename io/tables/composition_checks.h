#pragma once

#include "io/tables/composition_file.h"

namespace composcan::io {

// Whole numbers whose rows do not sum to about 100.
[[nodiscard]] bool holds_counts(const CompositionFile& composition);

void refuse_distance_matrix(const CompositionFile& composition);

// Names the columns that look like totals, or like facts about the samples.
void refuse_other_columns(const CompositionFile& composition);

}  // namespace composcan::io
