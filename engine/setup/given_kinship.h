#pragma once

#include <filesystem>

#include "io/sample_id.h"
#include "stats/covariance/families.h"

namespace composcan::engine {

// The matrix of a kinship file, for these samples. One that a whole matrix lacks is an error.
[[nodiscard]] Eigen::MatrixXf read_given_kinship(const std::filesystem::path& path,
                                                 const std::vector<io::SampleId>& samples);

// Its pairs above 0.05 of the mean diagonal, on that scale.
[[nodiscard]] std::vector<stats::RelatedPair> read_given_pairs(const std::filesystem::path& path,
                                                               const std::vector<io::SampleId>& samples);
}  // namespace composcan::engine
