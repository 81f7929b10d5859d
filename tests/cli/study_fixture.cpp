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

void StudyTest::expect_same_p(const std::string& actual, const std::string& expected, double tolerance,
                              std::vector<std::string> columns) {
  const std::vector<Row> rows = parse_rows(actual);
  const std::vector<Row> expected_rows = parse_rows(expected);
  ASSERT_EQ(rows.size(), expected_rows.size());
  if (columns.empty()) {
    for (const auto& [name, cell] : expected_rows.at(0)) {
      if (name == "p_value" || (name.ends_with("_p") && name != "hwe_p")) columns.push_back(name);
    }
  }
  for (const std::string& column : columns) {
    // A Cauchy combination has a pole where one of its p-values is 1, and near it magnifies rounding without bound.
    const bool is_combined = column == "p_value" || column == "lineage_p";
    std::size_t n_apart = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double ratio = rows[i].number(column) / expected_rows[i].number(column);
      n_apart += std::abs(ratio - 1) <= tolerance ? 0 : 1;
      ASSERT_NEAR(ratio, 1, is_combined ? 0.2 : tolerance) << column;
    }
    EXPECT_LE(n_apart, rows.size() / 20) << column;
  }
}

}  // namespace composcan::test
