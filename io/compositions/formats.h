#pragma once

// What read_composition_file() chooses among: a wide or long table, a table of cells, or BIOM.

#include <cstdint>
#include <map>
#include <optional>

#include "io/compositions/composition_file.h"
#include "io/tables/table.h"

namespace composcan::io {

// Keeps the values of the marked rows, in one column or in several that follow each other.
template <class Value, class Marks>
void keep_marked(std::vector<Value>& values, const Marks& marks) {
  std::size_t n_kept = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (marks[i % marks.size()]) std::swap(values[n_kept++], values[i]);
  }
  values.resize(n_kept);
}

struct TypeTable : SampleTable {
  std::map<std::string, std::string> taxonomy;  // of every column, by its name, if the file gives one
  std::vector<std::string> header;              // of the file
};

// The table with a row for each sample and a column for each cell type, however the file had them.
[[nodiscard]] TypeTable with_samples_in_rows(Table table, const CompositionChoices& choices, const KnownNames& known,
                                             Log& log);

// A table that had a row for each pair of a sample and a cell type, with a column for each type instead.
struct WidenedTable {
  Table table;
  bool samples_are_known;  // if not, the samples and the types may have been taken for each other
};

// Nothing if the table is not long. Pairs that are not listed are 0, and rows without a type are left out. With
// --sample-col, that column comes first.
[[nodiscard]] std::optional<WidenedTable> widened(const Table& table, const CompositionChoices& choices,
                                                  const KnownNames& known, Log& log);

// For a table with a row for each cell, as Seurat and Scanpy write it. Counts the rows by sample and type as they
// stream by. Samples and types come out sorted by name.
[[nodiscard]] CompositionFile count_cells(ByteStream bytes, const CompositionChoices& choices, Log& log);

// Throws if a table that is about to be read as one of samples has a row for each cell.
void refuse_rows_of_cells(const Table& table, const KnownNames& known);

// The Biological Observation Matrix: JSON in version 1 of the format, and HDF5 in version 2.
[[nodiscard]] bool is_biom(std::string_view start);
[[nodiscard]] CompositionFile read_biom(ByteStream bytes);

// What either version of BIOM holds, before any check.
struct BiomContents {
  std::vector<std::string> taxa;
  std::vector<std::string> samples;
  std::vector<std::string> taxonomy;  // of each taxon, joined by semicolons; or none
  // One entry in each for every value that is stored.
  std::vector<std::int64_t> taxon_of;
  std::vector<std::int64_t> sample_of;
  std::vector<double> values;
};

// From the bytes of a whole file. Throws if they cannot be read. `file` is for messages.
[[nodiscard]] BiomContents parse_hdf5_biom(std::string& bytes, const std::string& file);

}  // namespace composcan::io
