#pragma once

#include "engine/loci/hits.h"

namespace composcan::engine {

// Gives the best hits the permutation p of their test. Unless the options say how many, a few seconds' work is shared
// out, first to the hits whose p is nearest to 5e-8, where a permutation p can change the conclusion.
void add_permutation_p(std::vector<Hit>& hits, const ScanModel& model, const HitsOptions& options);

}  // namespace composcan::engine
