#pragma once

#include <map>

#include "io/compositions/composition_file.h"
#include "io/tables/table.h"

namespace composcan::io {

struct TypeTable : SampleTable {
  std::map<std::string, std::string> taxonomy;  // of every column, by its name, if the file gives one
  std::vector<std::string> header;              // of the file
};

// The table with a row for each sample and a column for each cell type, however the file had them.
[[nodiscard]] TypeTable with_samples_in_rows(Table table, const CompositionChoices& choices, const KnownNames& known,
                                             Log& log);

}  // namespace composcan::io
