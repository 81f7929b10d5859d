#include "engine/composition/cell_tree.h"

#include <algorithm>
#include <cmath>

#include "io/compositions/taxonomy.h"
#include "io/lm22.h"
#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {

CellTree::CellTree(const std::filesystem::path& file_or_lm22, bool accept_unrooted)
    : name_(file_or_lm22),
      nodes_(name_ == kBuiltInTree ? io::parse_newick(io::lm22_tree(), name_)
                                   : io::read_newick(file_or_lm22, accept_unrooted)) {
  std::ranges::transform(nodes_, std::back_inserter(labels_), &io::TreeNode::label);
  // A number on an inner node is a support value, not a name, if another node has it too.
  std::unordered_map<std::string, int> uses;
  for (const std::string& label : labels_) ++uses[label];
  for (const io::TreeNode& node : nodes_) {
    if (node.parent >= 0 && uses[labels_[node.parent]] > 1 && io::parse_exactly<double>(labels_[node.parent]))
      labels_[node.parent].clear();
  }
  for (const std::string& label : labels_) ++uses_[label];
  by_label_ = io::NameIndex(labels_);
  if (name_ != kBuiltInTree) return;
  std::vector<std::string> other_names;
  const std::string table = std::string(io::lm22_names()).append(io::immunedeconv_names());
  for (std::string_view lines = table; !lines.empty();) {
    std::string_view line = io::take_field(lines, '\n');
    other_names.emplace_back(io::take_field(line, '\t'));
    node_of_other_name_.push_back(static_cast<Index>(by_label_.find(line).value()));
  }
  by_other_name_ = io::NameIndex(other_names);
}

std::optional<Index> CellTree::find(const std::string& name) const {
  if (const auto node = by_label_.find(name)) return node;
  if (const auto other = by_other_name_.find(io::without_method(name))) return node_of_other_name_[*other];
  const std::string_view tip = io::tip_name(name);
  return tip.empty() ? std::nullopt : by_label_.find(tip);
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
    if (uses_.at(labels_[*node]) > 1) {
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

stats::PlacedTypes CellTree::place(const std::vector<std::string>& names, const std::string& file,
                                   Lengths lengths) const {
  stats::Lineage tree = topology();
  for (Index node = 1; node < tree.lengths.size(); ++node)
    tree.lengths[node] = nodes_[node].length.value_or(std::nan(""));
  stats::PlacedTypes placed = stats::pruned_to(tree, nodes_of(names, file));
  for (Index node = 1; node < placed.tree.lengths.size() && lengths == Lengths::required; ++node) {
    if (!std::isnan(placed.tree.lengths[node])) continue;
    const std::string& label = placed.tree.labels[node];
    throw Error("{}: the branch above {} has no length. Add lengths, or compute them with composcan tree.", name_,
                label.empty() ? "an unlabelled node" : io::in_quotes(label));
  }
  return placed;
}

}  // namespace composcan::engine
