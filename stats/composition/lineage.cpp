#include "stats/composition/lineage.h"

#include <limits>
#include <utility>

#include "stats/composition/distances.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::stats {

PlacedTypes pruned_to(const Lineage& tree, const std::vector<Index>& node_of_type) {
  const Index n_nodes = std::ssize(tree.parents);
  std::vector<int> paths(n_nodes);  // that lead on to a type; one on the node itself counts as two
  for (const Index node : node_of_type) paths[node] = 2;
  for (Index node = n_nodes - 1; node > 0; --node) paths[tree.parents[node]] += paths[node] > 0 ? 1 : 0;

  PlacedTypes placed{{{-1}, {tree.labels[0]}, Vector::Zero(n_nodes)}, {}};
  std::vector<Index> kept_above(n_nodes, 0);  // the nearest kept node on or above each, and the way up to it
  std::vector<double> way_up(n_nodes, 0);
  for (Index node = 1; node < n_nodes; ++node) {
    kept_above[node] = kept_above[tree.parents[node]];
    way_up[node] = way_up[tree.parents[node]] + tree.lengths[node];
    if (paths[node] < 2) continue;
    placed.tree.parents.push_back(kept_above[node]);
    placed.tree.labels.push_back(tree.labels[node]);
    kept_above[node] = std::ssize(placed.tree.parents) - 1;
    placed.tree.lengths[kept_above[node]] = std::exchange(way_up[node], 0);
  }
  placed.tree.lengths.conservativeResize(std::ssize(placed.tree.parents));
  for (const Index node : node_of_type) placed.node_of_type.push_back(kept_above[node]);
  return placed;
}

Matrix node_proportions(const Lineage& tree, const Matrix& proportions, const std::vector<Index>& node_of_type) {
  require_memory(static_cast<double>(sizeof(double) * proportions.rows() * tree.parents.size()),
                 fmt::format("A tree of {} nodes", tree.parents.size()));
  Matrix nodes = Matrix::Zero(proportions.rows(), std::ssize(tree.parents));
  for (Index type = 0; type < proportions.cols(); ++type) nodes.col(node_of_type[type]) += proportions.col(type);
  for (Index node = nodes.cols() - 1; node > 0; --node) nodes.col(tree.parents[node]) += nodes.col(node);
  return nodes;
}

Vector branch_lengths(const Lineage& tree, const Matrix& expression, const std::vector<Index>& node_of_sample) {
  const Index n_nodes = std::ssize(tree.parents);
  // Summing up the tree, first columns and then rows, gives the total distance between any two nodes' samples.
  const Vector sizes = node_proportions(tree, Matrix::Ones(1, expression.rows()), node_of_sample).transpose();
  const Matrix to_nodes = node_proportions(tree, euclidean_distances(expression), node_of_sample);
  const Matrix totals = node_proportions(tree, to_nodes.transpose(), node_of_sample);
  for (Index node = n_nodes - 1; node > 0; --node) {
    if (sizes[node] > 0) continue;
    throw Error(
        "The node '{}' has no purified sample on or below it, so its branch has no length. Add samples, or take "
        "it out of the topology.",
        tree.labels[node]);
  }
  Vector lengths = Vector::Zero(n_nodes);
  for (Index node = 1; node < n_nodes; ++node) {
    double& nearest = lengths[node] = std::numeric_limits<double>::infinity();
    for (Index sibling = 1; sibling < n_nodes; ++sibling) {
      if (sibling == node || tree.parents[sibling] != tree.parents[node]) continue;
      nearest = std::min(nearest, totals(node, sibling) / (sizes[node] * sizes[sibling]));
    }
    if (std::isinf(nearest)) {
      throw Error(
          "The node '{}' is an only child, so its branch has no length. Merge it with its parent in the topology.",
          tree.labels[node]);
    }
  }
  return lengths;
}

}  // namespace composcan::stats
