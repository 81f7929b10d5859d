#include "tools/file_arguments.h"

#include <algorithm>
#include <array>

#include "io/results/run_directory.h"
#include "support/error.h"

namespace composcan::tools {
namespace {

namespace fs = std::filesystem;

// An input may stand for several files: PLINK's three, or all that a run keeps in its directory or has read.
bool is_part_of(const fs::path& output, const fs::path& input) {
  std::error_code absent;
  const auto is = [&](const fs::path& file) { return fs::equivalent(output, file, absent); };
  const auto is_in = [&](const char* folder) {
    return fs::equivalent(fs::absolute(output).parent_path(), input / folder, absent);
  };
  if (fs::exists(input / "run.json", absent) && std::ranges::any_of(io::RunDirectory(input).inputs(), is)) return true;
  return is(input) || is(input / "run.json") || is_in("shards") || is_in("jobs") ||
         std::ranges::any_of(std::array{".bed", ".bim", ".fam", ".pgen", ".pvar", ".pvar.zst", ".psam"},
                             [&](const char* ending) { return is(input.string() + ending); });
}

}  // namespace

std::pair<std::string, fs::path> split_named_file(const std::string& text) {
  const std::size_t equals = text.find('=');
  std::error_code absent;
  if (equals == std::string::npos || text.find('/') < equals || fs::exists(text, absent)) return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void refuse_outputs_among_inputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  for (const std::string& output : outputs) {
    if (std::ranges::count(outputs, output) > 1)
      throw Error("{}: two outputs have this name. Give each its own.", output);
    if (std::error_code absent; !fs::is_regular_file(output, absent)) continue;
    if (std::ranges::any_of(
            inputs, [&](const std::string& input) { return is_part_of(output, split_named_file(input).second); })) {
      throw Error("{}: this file is an input of the command too. Choose another name for the output.", output);
    }
  }
}

}  // namespace composcan::tools
