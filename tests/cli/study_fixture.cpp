#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

std::string with_genotypes(const std::string& flags) {
  const bool named = flags.find("--vcf") != std::string::npos || flags.find("--b") != std::string::npos ||
                     flags.find("--pfile") != std::string::npos;
  return named ? flags : "--vcf genotypes.vcf.gz " + flags;
}

}  // namespace

std::string StudyTest::job(const std::string& flags, const std::string& out) {
  return fmt::format("composcan gwas {}{}--out {}\n", with_genotypes(flags), kTables, out);
}

std::string StudyTest::scan(const std::string& flags) const {
  succeed("rm -rf fresh; composcan gwas --out fresh " + with_genotypes(flags));
  return merged("fresh");
}

void StudyTest::expect_same_p(const std::string& actual, const std::string& expected, double tolerance) {
  const std::vector<Row> rows = parse_rows(actual);
  const std::vector<Row> expected_rows = parse_rows(expected);
  ASSERT_EQ(rows.size(), expected_rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const char* column : {"distance_p", "kernel_p", "spread_p"})
      ASSERT_NEAR(rows[i].number(column) / expected_rows[i].number(column), 1, tolerance) << column;
  }
}

}  // namespace composcan::test
