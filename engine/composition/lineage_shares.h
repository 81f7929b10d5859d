#pragma once

#include <map>

#include "engine/composition/composition.h"

namespace composcan::engine {

struct LineageShares : NamedColumns {
  std::vector<Index> parents;  // each column's nearest lineage above it, or -1
};

// The share of each cell type, and then of each inner node of the tree, children first. Every name is unique.
[[nodiscard]] LineageShares lineage_shares(const Composition& composition);

// For each inner node, under the name that its columns have, a digest of the cell types in it, whatever their order.
[[nodiscard]] std::map<std::string, std::string> lineage_members(const LineageShares& shares, Index n_types);

}  // namespace composcan::engine
