#pragma once

#include <filesystem>
#include <optional>

#include "io/newick.h"
#include "io/text.h"
#include "stats/composition/lineage.h"

namespace composcan::engine {

inline constexpr std::string_view kBuiltInTree = "lm22";

// A lineage, and the names by which cell types find their nodes.
class CellTree {
 public:
  explicit CellTree(const std::filesystem::path& file_or_lm22, bool accept_unrooted = false);

  [[nodiscard]] const io::Tree& nodes() const { return nodes_; }

  // Regardless of letter case, dots and underscores, where that is unambiguous.
  [[nodiscard]] std::optional<Index> find(const std::string& name) const;

  // A name that is on no node is an error; `file` is where the names come from.
  [[nodiscard]] std::vector<Index> nodes_of(const std::vector<std::string>& names, const std::string& file) const;

  // Branches without a length get 0.
  [[nodiscard]] stats::Lineage topology() const;
  // The part of the tree that leads to these cell types.
  enum class Lengths : std::uint8_t { ignored, required };
  [[nodiscard]] stats::PlacedTypes place(const std::vector<std::string>& names, const std::string& file,
                                         Lengths lengths) const;

 private:
  std::string name_;
  io::Tree nodes_;
  std::vector<std::string> labels_;
  std::unordered_map<std::string, int> uses_;  // of each label
  io::NameIndex by_label_;
  io::NameIndex by_other_name_;  // as CIBERSORT and immunedeconv spell them
  std::vector<Index> node_of_other_name_;
};

}  // namespace composcan::engine
