#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/sample_id.h"
#include "support/log.h"

namespace composcan::io {

// A solver leaves values up to this share of a row's sum in place of 0.
inline constexpr double kLargestTrace = 1e-12;

struct CompositionFile {
  std::string file;
  std::vector<SampleId> ids;
  std::vector<std::string> cell_types;
  std::vector<std::string> taxonomy;  // each type's lineage, where the file gives it apart from the name
  std::vector<double> values;         // type after type, as in the file; NaN if missing
  bool counts = false;

  // Makes room for a value of 0 for each sample and type.
  void allocate();
  [[nodiscard]] std::span<double> of_type(std::size_t type) { return {&values[type * ids.size()], ids.size()}; }
  [[nodiscard]] std::vector<double> row_sums() const;
  // Sums the types into the groups that are named for them, in the order of their first members. "" leaves one out.
  void regroup(const std::vector<std::string>& groups);
};

// What the user says about the table.
struct CompositionChoices {
  std::vector<std::string> cell_types;  // none: the columns that hold abundances
  std::vector<std::string> drop_columns;
  std::string sample_column;
  std::string samples_in;   // "rows" or "columns", or empty to find out
  std::string type_column;  // of a table with a row for each cell
  std::string rank;
  bool literal = false;  // every column of numbers is taken as it is, as by the release that made a stored run
};

// How many of some names are known to be samples, or cell types. They show which way round the table is.
struct KnownNames {
  std::function<std::size_t(const std::vector<std::string>&)> count_samples;
  std::function<std::size_t(const std::vector<std::string>&)> count_cell_types;
};

// Proportions, percentages or counts: a table of samples and types in any layout, a table of cells, or BIOM.
[[nodiscard]] CompositionFile read_composition_file(const std::filesystem::path& path,
                                                    const CompositionChoices& choices, const KnownNames& known,
                                                    Log& log);

}  // namespace composcan::io
