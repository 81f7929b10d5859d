#include "tests/support/fixtures.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <sys/wait.h>

#include "io/text.h"
#include "stats/blas_setup.h"
#include "support/error.h"
#include "tests/support/locations.h"

namespace composcan::test {
namespace {

namespace fs = std::filesystem;

class BlasSetup : public ::testing::Environment {
  void SetUp() override {
    Log quiet;
    stats::set_up_blas(0, quiet);
  }
};

[[maybe_unused]] const auto* const kBlas = ::testing::AddGlobalTestEnvironment(new BlasSetup);

std::vector<std::string> split_tabs(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream stream(line + '\t');
  for (std::string field; std::getline(stream, field, '\t');) fields.push_back(field);
  return fields;
}

}  // namespace

fs::path ScratchTest::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories(path(name).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

Outcome ScratchTest::shell(const std::string& command) const {
  write(".command", command);
  const std::string line =
      fmt::format("cd '{}' && PATH='{}':\"$PATH\" bash -eo pipefail .command >.out 2>.err </dev/null",
                  directory_.path().string(), program().parent_path().string());
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_file(path(".out")), read_file(path(".err"))};
}

std::string ScratchTest::succeed(const std::string& command) const {
  const Outcome outcome = shell(command);
  if (outcome.status != 0) throw Error("'{}' ended with status {}:\n{}", command, outcome.status, outcome.err);
  return outcome.out;
}

std::string ScratchTest::fail(const std::string& command) const {
  const Outcome outcome = shell(command);
  EXPECT_TRUE(outcome.status == 1 || outcome.status == 2) << command << " ended with status " << outcome.status;
  return outcome.err;
}

void ConformanceTest::SetUp() {
  if (!fs::exists(conformance_directory() / "reference")) GTEST_SKIP() << "the conformance data are absent";
  for (const char* name : {"data", "reference"})
    fs::create_directory_symlink(conformance_directory() / name, path(name));
}

std::vector<Row> ConformanceTest::reference(const std::string& name) const {
  return parse_rows(read_file(path("reference/" + name + ".tsv")));
}

Row row_with(const std::vector<Row>& rows, const std::map<std::string, std::string>& values) {
  const auto found = std::ranges::find_if(rows, [&](const Row& row) { return std::ranges::includes(row, values); });
  if (found == rows.end()) throw Error("No row has {} = {}.", values.rbegin()->first, values.rbegin()->second);
  return *found;
}

double Row::number(const std::string& column) const {
  return at(column) == "NA" ? std::nan("") : static_cast<double>(std::stold(at(column)));
}

std::vector<Row> parse_rows(const std::string& table) {
  std::istringstream stream(table);
  std::string line;
  std::getline(stream, line);
  const std::vector<std::string> header = split_tabs(line);
  std::vector<Row> rows;
  while (std::getline(stream, line)) {
    const std::vector<std::string> fields = split_tabs(line);
    if (fields.size() != header.size()) throw Error("{} fields, not {}, in: {}", fields.size(), header.size(), line);
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < fields.size(); ++i) row[header[i]] = fields[i];
  }
  return rows;
}

void expect_extends(const std::string& later, const std::string& earlier) {
  std::string_view rest = later;
  for (std::string_view lines = earlier; !lines.empty();)
    EXPECT_THAT(std::string(io::take_field(rest, '\n')) + '\t',
                ::testing::StartsWith(std::string(io::take_field(lines, '\n')) + '\t'));
  EXPECT_EQ(rest, "");
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("{}: cannot open.", path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  ADD_FAILURE() << "no error was thrown";
  return "";
}

}  // namespace composcan::test
