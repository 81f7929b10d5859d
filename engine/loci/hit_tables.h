#pragma once

#include "engine/loci/hits.h"

namespace composcan::engine {

[[nodiscard]] std::string hits_table(const std::vector<Hit>& hits, const io::Results& results, bool with_hazards);
// Both have rows for each independent signal.
[[nodiscard]] std::string effects_table(const std::vector<Hit>& hits);
[[nodiscard]] std::string credible_sets_table(const std::vector<Hit>& hits);

}  // namespace composcan::engine
