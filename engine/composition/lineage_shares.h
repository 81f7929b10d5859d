#pragma once

#include "engine/composition/composition.h"

namespace composcan::engine {

struct LineageShares : NamedColumns {
  std::vector<Index> parents;  // each column's nearest lineage above it, or -1
};

// The share of each cell type, and then of each inner node of the tree, children first. Every name is unique.
[[nodiscard]] LineageShares lineage_shares(const Composition& composition);

}  // namespace composcan::engine
