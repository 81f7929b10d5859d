#include <cmath>

#include "stats/matrix.h"
#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

double correlation(const std::vector<Row>& some, const std::vector<Row>& others, const std::string& column) {
  const auto unit = [&](const std::vector<Row>& rows) {
    const Vector logs =
        Vector::NullaryExpr(std::ssize(rows), [&](Index v) { return std::log(rows[v].number(column) + 1e-4); });
    return (logs.array() - logs.mean()).matrix().normalized();
  };
  return unit(some).dot(unit(others));
}

double mean_log_p(const std::vector<Row>& rows, const char* column) {
  double sum = 0;
  for (const Row& row : rows) sum += std::log(row.number(column));
  return sum / static_cast<double>(rows.size());
}

class LargeCohort : public StudyTest {
 protected:
  LargeCohort() { simulate("--samples 1100 --variants 1200 --signals 0 --format bgen --missing-rate 0.02"); }
};

TEST_F(LargeCohort, TraitsGiveAboutThePValuesOfAllPairs) {
  for (const std::string metric : {"gunifrac", "aitchison", "bray-curtis"}) {
    SCOPED_TRACE(metric);
    const std::string flags = kTables + ("--bgen genotypes.bgen --interaction sex --metric " + metric);
    const std::vector<Row> pairs = parse_rows(scan(flags + " --no-screen"));
    EXPECT_THAT(succeed("cat fresh/run.json"), HasSubstr("\"large_cohort\": false"));
    const std::vector<Row> traits = parse_rows(scan(flags));
    EXPECT_THAT(succeed("cat fresh/run.json"), HasSubstr("\"large_cohort\": true"));
    ASSERT_EQ(traits.size(), pairs.size());
    for (const char* column : {"kernel_p", "distance_p", "spread_p", "profile_p", "lineage_p", "interaction_p"}) {
      EXPECT_GT(correlation(traits, pairs, column), 0.97) << column;
      EXPECT_NEAR(mean_log_p(traits, column) / mean_log_p(pairs, column), 1, 0.05) << column;
    }
  }
}

TEST_F(LargeCohort, AMatrixIsReadForItsAnchorsAlone) {
  simulate("--samples 2100 --variants 100 --format bed");
  succeed(R"(composcan distance --composition composition.tsv --tree lm22 --out square.tsv
             awk 'NR == 1 { print NF - 1; next } { printf "%s", $1; for (j = 2; j < NR; j++) printf " %s", $j; print "" }' square.tsv >triangle.txt
             head -300 genotypes.fam >few)");
  for (const std::string flags : {"--bfile genotypes --tests distance,kernel,spread ",
                                  "--bfile genotypes --tests distance,kernel,spread --keep few "}) {
    const std::string expected = scan(flags + "--distance square.tsv");
    expect_same_p(expected, scan(flags + "--composition composition.tsv --tree lm22"), 1e-3);
    EXPECT_EQ(scan(flags + "--distance triangle.txt"), expected);
    EXPECT_EQ(scan(flags + "--distance <(cat square.tsv)"), expected);
  }
}

TEST_F(LargeCohort, PackedCallsGiveTheRowsOfDosages) {
  succeed(
      "plink2 --bgen genotypes.bgen ref-first --const-fid 0 --hard-call-threshold 0.4 --make-bed --out calls; plink2 "
      "--bfile calls --make-pgen --export vcf id-paste=iid --out calls");
  const std::string packed = scan(kTables + std::string("--bfile calls"));
  EXPECT_EQ(scan(kTables + std::string("--pfile calls")), packed);
  expect_same_p(scan(kTables + std::string("--vcf calls.vcf")), packed, 1e-3);
}

TEST_F(LargeCohort, ThreadsShardsAndTheCacheChangeNoByte) {
  const std::string expected = scan(kTables + std::string("--bgen genotypes.bgen --threads 1"));
  succeed(job("--bgen genotypes.bgen --threads 3 --shard 1/3 --cache private"));
  EXPECT_THAT(shell(job("--bgen genotypes.bgen --shard 2/3 --cache private")).err, HasSubstr("from the cache"));
  succeed("truncate -s -9 private/*; " + job("--bgen genotypes.bgen --shard 3/3 --cache private"));
  EXPECT_EQ(merged(), expected);
  EXPECT_EQ(succeed("stat -c %a private/* | uniq"), "600\n");
  EXPECT_THAT(fail(job("--bgen genotypes.bgen --cache run/cache")), HasSubstr("cannot be among the results"));
}

using Biobank = StudyTest;

TEST_F(Biobank, FamiliesAreSolvedOneByOneAndHitsOpensTheRun) {
  simulate("--samples 10100 --variants 2500 --signals 1 --related 0.3 --format bed");
  EXPECT_THAT(shell(job("--bfile genotypes --cache private")).err,
              ::testing::ContainsRegex("modelled for [23]... samples in 1... families"));
  const std::vector<Row> hits = parse_rows(succeed("composcan hits run --p 5e-8"));
  ASSERT_FALSE(hits.empty());
  EXPECT_NE(hits[0].at("cell_types_up"), "NA");
  const Row planted = parse_rows(read_file(path("truth.tsv"))).at(0);
  EXPECT_EQ(hits[0].at("variant_id"), planted.at("variant_id"));
  std::vector<Row> nulls = parse_rows(merged());
  std::erase_if(nulls, [&](const Row& row) { return row.at("chromosome") == planted.at("chromosome"); });
  // A uniform p has a mean log of -1. Among 2,000 variants in LD, the standard error is about 0.04.
  for (const char* column : {"distance_p", "kernel_p", "spread_p", "profile_p"})
    EXPECT_NEAR(mean_log_p(nulls, column), -1, 0.13) << column;
  EXPECT_EQ(scan(kTables + std::string("--bfile genotypes --cache private")), merged());
}

using Memory = StudyTest;

TEST_F(Memory, TooLargeAJobIsRefusedWithWhatItNeeds) {
  simulate("--samples 20000 --variants 20 --format bed");
  EXPECT_THAT(fail("SLURM_MEM_PER_NODE=2000 " + job("--bfile genotypes --no-screen")),
              ::testing::ContainsRegex("20000 samples: out of memory. It needs about [78].* GB"));
}

}  // namespace
}  // namespace composcan::test
