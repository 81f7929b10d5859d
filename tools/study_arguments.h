#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace composcan::tools {

struct StudyKey {
  std::string name;  // a flag without its dashes
  bool names_file = false;
};

struct StudyArguments {
  std::vector<std::string> arguments;
  std::set<std::string> keys;  // that the file has, even with an empty value
};

// A study file's keys as command-line arguments, with its paths made relative to the file. An unknown key is an error.
[[nodiscard]] StudyArguments study_arguments(const std::filesystem::path& study, const std::vector<StudyKey>& keys);

}  // namespace composcan::tools
