#pragma once

// Tables with a row for each cell, as Seurat and Scanpy write them.

#include "io/compositions/composition_file.h"
#include "io/tables/table.h"

namespace composcan::io {

// Counts the rows by sample and type as they stream by. Both come out sorted by name.
[[nodiscard]] CompositionFile count_cells(ByteStream bytes, const CompositionChoices& choices, Log& log);

// For a table that is about to be read as one of samples.
void refuse_rows_of_cells(const Table& table, const KnownNames& known);

}  // namespace composcan::io
