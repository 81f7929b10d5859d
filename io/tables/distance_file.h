#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "io/sample_id.h"

namespace composcan::io {

struct DistanceFile {
  std::vector<SampleId> ids;
  std::vector<double> values;  // rows of n, symmetric and with a zero diagonal
};

// A labelled square, PHYLIP's square or lower triangle, or an unlabelled square with a list of its IDs.
// Of a large matrix it gives the IDs alone, unless that comes from a pipe.
[[nodiscard]] DistanceFile read_distance_file(const std::filesystem::path& path, const std::filesystem::path& ids_file);
// Some rows of such a matrix, in the order given. The others are not held.
[[nodiscard]] DistanceFile read_distance_rows(const std::filesystem::path& path, const std::filesystem::path& ids_file,
                                              const std::vector<std::size_t>& rows);

// A labelled square with 12 significant digits. "-" is standard output.
void write_distance_file(const std::filesystem::path& path, const std::vector<SampleId>& ids,
                         std::span<const double> values);

}  // namespace composcan::io
