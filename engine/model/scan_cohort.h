#pragma once

#include <map>

#include "engine/composition/composition.h"
#include "io/digest.h"
#include "stats/traits/traits.h"

namespace composcan::engine {

// The samples of a genome scan, with everything known about them apart from their genotypes.
struct ScanCohort {
  std::vector<io::SampleId> samples;  // the genotype file's names, sorted, so that no input's order matters
  std::optional<Composition> composition;
  stats::Phenotypes phenotypes;
  std::vector<stats::Covariate> covariates;  // without constant or collinear ones
  std::vector<io::Sex> sexes;                // from the covariate table; empty where it has none
  std::map<std::string, std::string> lineage_members;
  std::size_t n_shared = 0;        // with the scan of composition that a scan of survival is adjusted for
  std::vector<std::string> notes;  // how the samples and covariates were chosen

  // Gives the phenotypes the composition's lineages. Any interacting covariate must be there already.
  void add_lineages();

  // Adds the outcomes, or what the distances were read or computed from.
  void add_phenotypes_to(io::Digest& digest) const;
};

// Throws if the samples are too few for the covariates.
[[nodiscard]] std::shared_ptr<const stats::Traits> make_traits(const ScanCohort& cohort,
                                                               std::vector<stats::Covariate> covariates);

}  // namespace composcan::engine
