#pragma once

#include "io/genotypes/genotype_file.h"
#include "stats/design.h"

namespace composcan::engine {

// The dosages of variants named by ID, chrom:pos or chrom_pos_ref_alt, as covariates. Missing ones get the mean.
[[nodiscard]] std::vector<stats::Covariate> variant_covariates(const std::vector<std::string>& names,
                                                               const std::vector<io::GenotypeSource>& sources,
                                                               const std::vector<io::SampleId>& samples);

}  // namespace composcan::engine
