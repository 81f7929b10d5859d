#pragma once

#include "engine/model/scan_cohort.h"
#include "engine/setup/scan_settings.h"
#include "io/genotypes/genotype_file.h"
#include "stats/design.h"

namespace composcan::engine {

// The dosages of the variants that --condition names by ID, chrom:pos or chrom_pos_ref_alt, as covariates. Missing ones
// get the mean.
[[nodiscard]] std::vector<stats::Covariate> variant_covariates(const ScanSettings& settings,
                                                               const std::vector<io::GenotypeSource>& sources,
                                                               const ScanCohort& cohort);

}  // namespace composcan::engine
