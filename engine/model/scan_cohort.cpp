#include "engine/model/scan_cohort.h"

#include "engine/composition/lineage_shares.h"
#include "support/error.h"

namespace composcan::engine {

void ScanCohort::add_lineages() {
  const LineageShares shares = lineage_shares(*composition);
  phenotypes.lineages = stats::lineage_traits(shares);
  if (phenotypes.interaction) phenotypes.shares = {composition->proportions, shares.parents};
  lineage_members = engine::lineage_members(shares, composition->proportions.cols());
}

// Computed distances may differ between CPUs in their last digit, so a composition stands for them.
void ScanCohort::add_phenotypes_to(io::Digest& digest) const {
  if (phenotypes.survival) {
    for (const stats::Outcome& o : phenotypes.survival->outcomes)
      digest.add(fmt::format("{} {} {} {}", o.time, o.died, o.entry, o.stratum));
  }
  if (composition) return composition->add_to(digest);
  for (const stats::DistanceSource& source : phenotypes.distances.sources()) {
    digest.add_matrix(source.matrix);
    if (source.is_anchored()) digest.add_matrix(source.mean_distances);
  }
}

std::shared_ptr<const stats::Traits> make_traits(const ScanCohort& cohort, std::vector<stats::Covariate> covariates) {
  constexpr Index kFewestSamples = 8;
  constexpr Index kFewestDegreesOfFreedom = 5;
  const Index n = std::ssize(cohort.samples);
  auto traits = std::make_shared<const stats::Traits>(cohort.phenotypes, std::move(covariates), n);
  const Index rank = traits->basis().cols();
  if (const Index needed = std::max(kFewestSamples, rank + kFewestDegreesOfFreedom); n < needed) {
    throw Error(
        "Only {} samples are in all inputs, and a scan with {} covariate columns needs at least {}. Check the "
        "counts above, or use fewer covariates.",
        n, rank - 1, needed);
  }
  return traits;
}

}  // namespace composcan::engine
