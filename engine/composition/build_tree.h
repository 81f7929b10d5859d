#pragma once

#include <filesystem>

#include "support/log.h"

namespace composcan::engine {

struct TreeOptions {
  std::filesystem::path topology;
  std::filesystem::path expression;
  std::filesystem::path labels;
  bool take_logs = false;
  std::filesystem::path out = "-";
};

// Gives a topology the branch lengths that purified samples' expression implies.
void build_tree(const TreeOptions& options, Log& log);

}  // namespace composcan::engine
