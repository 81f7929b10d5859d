#include "io/study_file.h"

#include <algorithm>

#include <toml++/toml.h>

#include "io/line_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::int64_t kStudyFormatVersion = 1;

std::optional<std::string> text_of(const toml::node& node) {
  if (node.is_string()) return node.value<std::string>();
  if (node.is_integer()) return std::to_string(*node.value<std::int64_t>());
  if (node.is_floating_point()) return fmt::format("{}", *node.value<double>());
  if (node.is_boolean()) return *node.value<bool>() ? "true" : "false";
  return std::nullopt;
}

toml::table parse(const std::filesystem::path& path) {
  LineReader lines(path);
  std::string text;
  for (std::string_view line; lines.next(line);) text.append(line).push_back('\n');
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error("{}, line {}: {}. Write key = \"text\", with straight quotes and / in paths.", lines.name(),
                error.source().begin.line, error.description());
  }
}

}  // namespace

std::vector<StudyEntry> read_study_file(const std::filesystem::path& path) {
  std::vector<StudyEntry> entries;
  for (const auto& [key, node] : parse(path)) {
    StudyEntry entry{std::string(key.str()), {}, key.source().begin.line};
    if (entry.key == "format-version") {
      if (text_of(node) == std::to_string(kStudyFormatVersion)) continue;
      throw Error("{}, line {}: this program reads study files of format {}. Use a later composcan.", path.string(),
                  entry.line, kStudyFormatVersion);
    }
    const auto add = [&](const toml::node& item) {
      const auto text = text_of(item);
      if (!text) {
        throw Error("{}, line {}: {} must be text, a number, true, false or a list of those. Use no [sections].",
                    path.string(), entry.line, in_quotes(entry.key));
      }
      entry.values.push_back(*text);
    };
    node.is_array() ? void(std::for_each(node.as_array()->begin(), node.as_array()->end(), add)) : add(node);
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace composcan::io
