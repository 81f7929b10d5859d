#pragma once

#include "engine/composition/composition.h"

namespace composcan::engine {

// The share of each cell type, and then of each inner node of the tree, children first. Every name is unique.
[[nodiscard]] NamedColumns lineage_shares(const Composition& composition);

}  // namespace composcan::engine
