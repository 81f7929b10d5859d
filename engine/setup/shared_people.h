#pragma once

#include <filesystem>

#include "io/sample_id.h"
#include "stats/matrix.h"

namespace composcan::engine {

// For each sample, its place among the others, or -1. A family ID counts only where an individual's ID is not unique.
[[nodiscard]] std::vector<Index> places_among(const std::vector<io::SampleId>& samples,
                                              const std::vector<io::SampleId>& others);

struct SharedPeople {
  std::size_t count = 0;
  Matrix traits;  // what the run's tests meet a variant with, for each of the samples; 0 for one that the run lacks
};

// Between some samples and a run on composition, which need not be finished. It reads that run's tables again.
[[nodiscard]] SharedPeople shared_people(const std::vector<io::SampleId>& samples, const std::filesystem::path& run,
                                         const std::filesystem::path& cache);

}  // namespace composcan::engine
