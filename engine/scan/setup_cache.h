#pragma once

#include "engine/cohort/scan_cohort.h"

namespace composcan::engine {

// Keeps the costly parts of a large cohort's set-up in a folder, under names that come from the covariates and the
// cohort's distances. A file that is damaged or from another version is computed again.
[[nodiscard]] stats::Memo setup_cache(const std::filesystem::path& folder,
                                      const std::vector<stats::Covariate>& covariates, const ScanCohort& cohort,
                                      Log& log);

// The cache has a row for each sample, and results are made to be shared.
void refuse_cache_among_results(const std::filesystem::path& cache, const std::filesystem::path& results);

}  // namespace composcan::engine
