#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace composcan::io {

struct StudyEntry {
  std::string key;
  std::vector<std::string> values;  // as text; an array has several
  std::size_t line = 0;
};

// The keys of a TOML study file, apart from its format version.
[[nodiscard]] std::vector<StudyEntry> read_study_file(const std::filesystem::path& path);

}  // namespace composcan::io
