#pragma once

#include <string>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// A rooted tree whose nodes come after their parents; node 0 is the root. Cell types may sit on any node.
struct Lineage {
  std::vector<Index> parents;
  std::vector<std::string> labels;
  Vector lengths;  // of the branch above each node
};

struct PlacedTypes {
  Lineage tree;
  std::vector<Index> node_of_type;
};

// Keeps the root, the nodes that hold a type, and those where paths to the types part. Branches that then follow one
// another become one, so that no UniFrac distance changes.
[[nodiscard]] PlacedTypes pruned_to(const Lineage& tree, const std::vector<Index>& node_of_type);

// For each sample (row) and node (column): the share of the cell types on the node and below it.
[[nodiscard]] Matrix node_proportions(const Lineage& tree, const Matrix& proportions,
                                      const std::vector<Index>& node_of_type);

// Each branch is the mean Euclidean distance between the purified samples (rows) below it and those below its nearest
// sibling (Huang et al.).
[[nodiscard]] Vector branch_lengths(const Lineage& tree, const Matrix& expression,
                                    const std::vector<Index>& node_of_sample);

}  // namespace composcan::stats
