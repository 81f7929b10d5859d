#pragma once

#include "stats/scan/variant_tests.h"

namespace composcan::stats {

// The numbers of the MicrobiomeGWAS tool, for comparison with published work. Dosages must be hard calls of the allele
// that the interaction counts, and the interacting covariate 0 or 1.
[[nodiscard]] std::unique_ptr<VariantTests> published_tests(const DistanceSet& distances,
                                                            const std::vector<Covariate>& covariates,
                                                            const std::optional<Vector>& interaction);

}  // namespace composcan::stats
