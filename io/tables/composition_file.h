#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "io/sample_id.h"
#include "support/log.h"

namespace composcan::io {

struct CompositionFile {
  std::string file;
  std::vector<SampleId> ids;
  std::vector<std::string> cell_types;
  std::vector<double> values;  // type after type, as in the file; NaN if missing
  bool counts = false;
};

struct CompositionChoices {
  std::vector<std::string> cell_types;  // none: every column of numbers that is no fit statistic
  std::vector<std::string> drop_columns;

  // How many of these names are known to be samples, or cell types. They show which way round the table is.
  std::function<std::size_t(const std::vector<std::string>&)> count_samples;
  std::function<std::size_t(const std::vector<std::string>&)> count_cell_types;
};

// Proportions, percentages or counts, with samples in rows or in columns, or in three columns as R's table() gives.
[[nodiscard]] CompositionFile read_composition_file(const std::filesystem::path& path,
                                                    const CompositionChoices& choices, Log& log);

}  // namespace composcan::io
