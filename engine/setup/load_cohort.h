#pragma once

#include "engine/model/scan_cohort.h"
#include "engine/setup/scan_settings.h"

namespace composcan::engine {

// Reads the tables that the settings name, for the samples that they share with a genotype file.
[[nodiscard]] ScanCohort load_cohort(const ScanSettings& settings, const std::vector<io::SampleId>& genotyped,
                                     const std::string& genotype_file, Log& log);

}  // namespace composcan::engine
