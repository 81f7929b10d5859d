#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

struct TreeNode {
  std::ptrdiff_t parent = -1;
  std::string label;  // underscores stay as they are
  std::optional<double> length;
};

// Nodes come after their parents; the first is the root.
using Tree = std::vector<TreeNode>;

// One tree with any number of children a node, quoted labels and [comments]. `name` is for messages.
[[nodiscard]] Tree parse_newick(std::string_view text, const std::string& name);
// An unrooted tree is an error, unless `accept_unrooted`.
[[nodiscard]] Tree read_newick(const std::filesystem::path& path, bool accept_unrooted = false);
[[nodiscard]] std::string newick_text(const Tree& tree);

}  // namespace composcan::io
