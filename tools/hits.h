#pragma once

#include "engine/loci/hits.h"
#include "tools/flags.h"

namespace composcan::tools {

// Those that define the loci.
void add_locus_flags(Flags& flags, engine::HitsOptions& options);
// The same, with those of the permutations and of the clinical table.
void add_hit_flags(Flags& flags, engine::HitsOptions& options, engine::ClinicalOptions& clinical);

}  // namespace composcan::tools
