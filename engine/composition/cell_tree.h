#pragma once

#include <filesystem>
#include <optional>

#include "io/newick.h"
#include "stats/composition/lineage.h"

namespace composcan::engine {

inline constexpr std::string_view kBuiltInTree = "lm22";

// A lineage, and the names by which cell types find their nodes.
class CellTree {
 public:
  explicit CellTree(const std::filesystem::path& file_or_lm22);

  [[nodiscard]] const io::Tree& nodes() const { return nodes_; }

  // Regardless of letter case, dots and underscores, where that is unambiguous.
  [[nodiscard]] std::optional<Index> find(const std::string& name) const;

  // A name that is on no node is an error; `file` is where the names come from.
  [[nodiscard]] std::vector<Index> nodes_of(const std::vector<std::string>& names, const std::string& file) const;

  // The first ignores branch lengths, and the second demands them.
  [[nodiscard]] stats::Lineage topology() const;
  [[nodiscard]] stats::Lineage lineage() const;

 private:
  std::string name_;
  io::Tree nodes_;
  std::vector<std::string> labels_;
  std::vector<std::string> other_names_;  // CIBERSORT's, by node
};

}  // namespace composcan::engine
