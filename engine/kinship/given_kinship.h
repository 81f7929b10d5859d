#pragma once

#include <filesystem>

#include "io/sample_id.h"
#include "stats/matrix.h"

namespace composcan::engine {

// The matrix of a kinship file, for these samples. One that a whole matrix lacks is an error.
[[nodiscard]] Eigen::MatrixXf read_given_kinship(const std::filesystem::path& path,
                                                 const std::vector<io::SampleId>& samples);

// Of the second degree or closer.
[[nodiscard]] std::uint64_t count_close_pairs(const Eigen::MatrixXf& relatedness);

}  // namespace composcan::engine
