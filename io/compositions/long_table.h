#pragma once

#include <optional>

#include "io/compositions/composition_file.h"
#include "io/tables/table.h"

namespace composcan::io {

// A table that had a row for each pair of a sample and a cell type, with a column for each type instead.
struct WidenedTable {
  Table table;
  bool samples_are_known;  // if not, the samples and the types may have been taken for each other
};

// Nothing if the table is not long. Pairs that are not listed are 0, and rows without a type are left out. With
// --sample-col, that column comes first.
[[nodiscard]] std::optional<WidenedTable> widened(const Table& table, const CompositionChoices& choices,
                                                  const KnownNames& known, Log& log);

}  // namespace composcan::io
