#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/scratch_folder.h"

namespace composcan::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// A test with a scratch folder of its own.
class ScratchTest : public ::testing::Test {
 protected:
  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return directory_.path() / name; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

  // Runs bash in the scratch folder, with composcan on the path.
  [[nodiscard]] Outcome shell(const std::string& command) const;

  // Standard output of a command that must succeed, and standard error of one that must fail.
  std::string succeed(const std::string& command) const;
  [[nodiscard]] std::string fail(const std::string& command) const;

 private:
  ScratchFolder directory_;
};

// One line of a tab-separated table, by column name.
struct Row : std::map<std::string, std::string> {
  [[nodiscard]] double number(const std::string& column) const;  // NaN for NA
};

// Skipped where the real data are absent. The scratch folder links to them as data/ and reference/.
class ConformanceTest : public ScratchTest {
 protected:
  void SetUp() override;

  [[nodiscard]] std::vector<Row> reference(const std::string& name) const;
};

// The first row with these values. Throws if there is none.
[[nodiscard]] Row row_with(const std::vector<Row>& rows, const std::map<std::string, std::string>& values);

[[nodiscard]] std::vector<Row> parse_rows(const std::string& table);
// Every line of the earlier table starts the same line of the later one, which may have more columns.
void expect_extends(const std::string& later, const std::string& earlier);
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

// The message of the Error that the action must throw.
[[nodiscard]] std::string error_of(const std::function<void()>& action);

}  // namespace composcan::test
