#include "tools/study_arguments.h"

#include <algorithm>

#include "engine/setup/scan_settings.h"
#include "io/study_file.h"
#include "io/text.h"
#include "support/error.h"
#include "tools/file_arguments.h"

namespace composcan::tools {
namespace {

namespace fs = std::filesystem;

// Some flags take either a file or a word.
bool is_keyword(const std::string& key, const std::string& value) {
  return key == "kinship" ? std::ranges::count(engine::kKinshipWords, value) > 0
                          : key == "tree" && value == engine::kBuiltInTree;
}

std::string relative_to(const fs::path& study, const std::string& key, const std::string& value) {
  const auto [name, path] = key == "distance" ? split_named_file(value) : std::pair<std::string, fs::path>("", value);
  return (name.empty() ? "" : name + '=') + (study.parent_path() / path).string();
}

}  // namespace

StudyArguments study_arguments(const fs::path& study, const std::vector<StudyKey>& keys) {
  std::vector<std::string> names;
  std::ranges::transform(keys, std::back_inserter(names), &StudyKey::name);
  StudyArguments found;
  for (const io::StudyEntry& entry : io::read_study_file(study)) {
    const auto place = io::find_name(names, entry.key);
    if (!place) {
      throw Error("{}, line {}: the key {} is unknown. The keys are {}.", study.string(), entry.line,
                  io::in_quotes(entry.key), io::listed(names, 100));
    }
    const StudyKey& key = keys[*place];
    found.keys.insert(key.name);
    for (const std::string& value : entry.values) {
      if (value.empty()) continue;
      const bool is_path = key.names_file && !is_keyword(key.name, value);
      found.arguments.push_back(
          fmt::format("--{}={}", key.name, is_path ? relative_to(study, key.name, value) : value));
    }
  }
  return found;
}

}  // namespace composcan::tools
