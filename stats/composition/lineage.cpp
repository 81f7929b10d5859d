#include "stats/composition/lineage.h"

#include <limits>

#include "stats/composition/distances.h"
#include "support/error.h"

namespace composcan::stats {

Matrix node_proportions(const Lineage& tree, const Matrix& proportions, const std::vector<Index>& node_of_type) {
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
