#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/sample_id.h"

namespace composcan::io {

struct DistanceFile {
  std::vector<SampleId> ids;
  std::vector<double> values;  // n x n, symmetric, with a zero diagonal
};

// A labelled square, PHYLIP's square or lower triangle, or an unlabelled square with a list of its IDs.
[[nodiscard]] DistanceFile read_distance_file(const std::filesystem::path& path, const std::filesystem::path& ids_file);

// A labelled square with 12 significant digits. "-" is standard output.
void write_distance_file(const std::filesystem::path& path, const std::vector<SampleId>& ids,
                         std::span<const double> values);

}  // namespace composcan::io
