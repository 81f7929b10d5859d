#include "engine/composition/cell_tree.h"

#include <algorithm>
#include <unordered_map>

#include "io/lm22.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {

CellTree::CellTree(const std::filesystem::path& file_or_lm22)
    : name_(file_or_lm22),
      nodes_(name_ == kBuiltInTree ? io::parse_newick(io::lm22_tree(), name_) : io::read_newick(file_or_lm22)) {
  std::ranges::transform(nodes_, std::back_inserter(labels_), &io::TreeNode::label);
  // A number on an inner node is a support value, not a name, if another node has it too.
  std::unordered_map<std::string, int> uses;
  for (const std::string& label : labels_) ++uses[label];
  for (const io::TreeNode& node : nodes_) {
    if (node.parent >= 0 && uses[labels_[node.parent]] > 1 && io::parse_exactly<double>(labels_[node.parent]))
      labels_[node.parent].clear();
  }
  if (name_ != kBuiltInTree) return;
  other_names_.resize(labels_.size());
  for (std::string_view lines = io::lm22_names(); !lines.empty();) {
    const std::string_view name = io::take_field(lines, '\t');
    other_names_[io::find_name(labels_, io::take_field(lines, '\n')).value()] = name;
  }
}

std::optional<Index> CellTree::find(const std::string& name) const {
  const auto node = io::find_name(labels_, name);
  return node ? node : io::find_name(other_names_, name);
}

std::vector<Index> CellTree::nodes_of(const std::vector<std::string>& names, const std::string& file) const {
  std::vector<Index> nodes;
  for (const std::string& name : names) {
    const auto node = find(name);
    if (!node) {
      throw Error(
          "{}: {} is on no node of the tree {}. Map it to one with --cell-map, or leave it out with "
          "--drop-columns. The nodes are {}.",
          file, io::in_quotes(name), name_, io::listed(labels_, 40));
    }
    if (std::ranges::count(labels_, labels_[*node]) > 1) {
      throw Error("{}: two nodes are labelled {}. Give each a label of its own.", name_, io::in_quotes(name));
    }
    nodes.push_back(*node);
  }
  return nodes;
}

stats::Lineage CellTree::topology() const {
  stats::Lineage tree{.labels = labels_, .lengths = Vector::Zero(std::ssize(nodes_))};
  std::ranges::transform(nodes_, std::back_inserter(tree.parents), &io::TreeNode::parent);
  return tree;
}

stats::Lineage CellTree::lineage() const {
  stats::Lineage tree = topology();
  for (Index node = 1; node < tree.lengths.size(); ++node) {
    if (!nodes_[node].length) {
      throw Error("{}: the branch above {} has no length. Add lengths, or compute them with composcan tree.", name_,
                  labels_[node].empty() ? "an unlabelled node" : io::in_quotes(labels_[node]));
    }
    tree.lengths[node] = *nodes_[node].length;
  }
  return tree;
}

}  // namespace composcan::engine
