#pragma once

#include "stats/ratio_estimate.h"
#include "stats/scan/null_model.h"

namespace composcan::stats {

// Each allele multiplies a lineage's abundance, relative to all other cells, by exp(b).
// For each column of shares s, the b at which s / (s + (1 - s) exp(b g)), the share with the variant's effect undone,
// has no slope on the centred dosages g under the model. A share of 0 stays 0, so no pseudocount is needed.
[[nodiscard]] std::vector<RatioEstimate> fold_changes(const NullModel& model, const Matrix& shares, const Vector& g);

}  // namespace composcan::stats
