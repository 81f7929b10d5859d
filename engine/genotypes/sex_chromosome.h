#pragma once

#include "io/genotypes/genotype_file.h"
#include "stats/design.h"
#include "support/log.h"

namespace composcan::engine {

// The first of these that knows most samples' sex: the covariate table, the .fam, .psam or .sample, the ploidy of the
// calls on X. Empty if none does.
[[nodiscard]] std::vector<io::Sex> find_sexes(std::vector<io::Sex> from_table, const io::GenotypeSource& source,
                                              const std::vector<io::SampleId>& samples, Log& log);

[[nodiscard]] stats::Covariate sex_covariate(const std::vector<io::Sex>& sexes);

// Whether males have one copy of this variant of X. The build is "GRCh37", "GRCh38" or empty; without it, only what is
// pseudo-autosomal in both counts as such. Of another species, only what the file marks does.
[[nodiscard]] bool is_haploid_in_males(const io::Variant& variant, const io::Calls& calls,
                                       const io::Karyotype& karyotype, const std::string& genome_build);

// Puts the males whose ploidy the file does not show on 0..2, like those whose ploidy it does.
void double_hidden_haploid_dosages(const io::Calls& calls, const std::vector<io::Sex>& sexes);

}  // namespace composcan::engine
