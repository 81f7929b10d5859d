#pragma once

#include <filesystem>
#include <numbers>

#include "io/sample_id.h"
#include "stats/covariance/families.h"

namespace composcan::engine {

// Between the second and the third degree.
inline constexpr double kCloseRelatedness = std::numbers::sqrt2 / 8;

// The matrix of a kinship file, for these samples. One that a whole matrix lacks is an error.
[[nodiscard]] Eigen::MatrixXf read_given_kinship(const std::filesystem::path& path,
                                                 const std::vector<io::SampleId>& samples);

// Its pairs above 0.05 of the mean diagonal, on that scale.
[[nodiscard]] std::vector<stats::RelatedPair> read_given_pairs(const std::filesystem::path& path,
                                                               const std::vector<io::SampleId>& samples);
// Of the second degree or closer.
[[nodiscard]] std::uint64_t count_close_pairs(const Eigen::MatrixXf& relatedness);

}  // namespace composcan::engine
