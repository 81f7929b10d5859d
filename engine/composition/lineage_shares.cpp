#include "engine/composition/lineage_shares.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "io/digest.h"
#include "io/text.h"
#include "stats/scan/variant_test.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

// The cell types on and below each node: how many, and the two that lie furthest apart in the tree's order.
struct Extent {
  Index n_types = 0;
  Index first = 0;
  Index last = 0;

  void add(const Extent& next) {
    if (next.n_types == 0) return;
    if (n_types == 0) first = next.first;
    last = next.last;
    n_types += next.n_types;
  }
};

std::vector<Index> children_first(const std::vector<Index>& parents) {
  std::vector<std::vector<Index>> children(parents.size());
  for (Index node = 1; node < std::ssize(parents); ++node) children[parents[node]].push_back(node);
  std::vector<Index> order;
  for (std::vector<Index> open{0}; !open.empty();) {
    order.push_back(open.back());
    open.pop_back();
    open.insert(open.end(), children[order.back()].begin(), children[order.back()].end());
  }
  std::ranges::reverse(order);
  return order;
}

void add_inner_nodes(const Composition& composition, LineageShares& shares) {
  const std::vector<std::string>& types = composition.cell_types;
  const auto [tree, node_of_type] = composition.tree->place(types, composition.file, CellTree::Lengths::ignored);
  std::vector<Extent> extents(tree.parents.size());
  std::vector<Index> most_in_a_child(tree.parents.size(), 1);
  for (Index type = 0; type < std::ssize(types); ++type) extents[node_of_type[type]].add({1, type, type});

  std::vector<Index> inner;
  for (const Index node : children_first(tree.parents)) {
    if (node == 0) break;  // the root's share is 1
    const Extent& extent = extents[node];
    extents[tree.parents[node]].add(extent);
    most_in_a_child[tree.parents[node]] = std::max(most_in_a_child[tree.parents[node]], extent.n_types);
    if (extent.n_types <= most_in_a_child[node]) continue;  // its share is that of one type or of one child
    inner.push_back(node);
    // A number in the place of a label is the branch's support.
    const std::string& label = tree.labels[node];
    const bool named = !label.empty() && !io::parse_exactly<double>(label);
    shares.names.push_back(named ? label : fmt::format("{}..{}", types[extent.first], types[extent.last]));
  }
  std::vector<Index> column_at(tree.parents.size(), -1);  // of the nearest lineage on or above each node
  for (Index k = 0; k < std::ssize(inner); ++k) column_at[inner[k]] = std::ssize(types) + k;
  for (Index node = 1; node < std::ssize(column_at); ++node) {
    if (column_at[node] < 0) column_at[node] = column_at[tree.parents[node]];
  }
  for (Index type = 0; type < std::ssize(types); ++type) shares.parents[type] = column_at[node_of_type[type]];
  for (const Index node : inner) shares.parents.push_back(column_at[tree.parents[node]]);

  // The shares with a copy while they grow, the tree's nodes, and the scores of the traits.
  require_memory(static_cast<double>(3 * sizeof(double) * composition.ids.size() * shares.names.size()),
                 fmt::format("{}, with {} types and lineages (see --min-prevalence and --rank)", composition.file,
                             shares.names.size()));
  shares.values.conservativeResize(Eigen::NoChange, std::ssize(shares.names));
  shares.values.rightCols(std::ssize(inner)) =
      select_columns(stats::node_proportions(tree, composition.proportions, node_of_type), inner);
}

}  // namespace

LineageShares lineage_shares(const Composition& composition) {
  LineageShares shares{{composition.cell_types, composition.proportions},
                       std::vector<Index>(composition.cell_types.size(), -1)};
  if (composition.tree) add_inner_nodes(composition, shares);
  std::set<std::string> taken;
  for (std::size_t k = 0; k < shares.names.size(); ++k) {
    const std::string stem = shares.names[k] + (k < composition.cell_types.size() ? "" : "_lineage");
    for (int attempt = 1; !taken.insert(stats::without_spaces(shares.names[k])).second; ++attempt)
      shares.names[k] = attempt == 1 ? stem : fmt::format("{}_{}", stem, attempt);
  }
  return shares;
}

std::map<std::string, std::string> lineage_members(const LineageShares& shares, Index n_types) {
  std::vector<std::uint64_t> sums(shares.names.size());
  std::map<std::string, std::string> members;
  for (Index k = 0; k < std::ssize(sums); ++k) {
    const std::string name = stats::without_spaces(shares.names[k]);
    if (k < n_types) {
      io::Digest digest;
      digest.add(name);
      sums[k] = digest.value();
    } else {
      members[name] = fmt::format("{:x}", sums[k]);
    }
    if (shares.parents[k] >= 0) sums[shares.parents[k]] += sums[k];
  }
  return members;
}

}  // namespace composcan::engine
