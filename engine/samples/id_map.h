#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/sample_id.h"

namespace composcan::engine {

struct IdOptions {
  std::filesystem::path map;
  std::string pattern;

  [[nodiscard]] bool empty() const { return map.empty() && pattern.empty(); }
};

// From samples' names to their donors' names.
class IdMap {
 public:
  explicit IdMap(const IdOptions& options = {});

  // Cuts each name to the pattern's first group, or else to its whole match. A name without a match stays as it is.
  [[nodiscard]] std::vector<io::SampleId> shortened(std::vector<io::SampleId> ids) const;
  // For tissue samples: the same, after translating the names that the map lists, whole or shortened.
  [[nodiscard]] std::vector<io::SampleId> translated(std::vector<io::SampleId> ids) const;

 private:
  std::map<std::string, std::string> donors_;
  std::function<std::string(const std::string&)> shorten_;
};

}  // namespace composcan::engine
