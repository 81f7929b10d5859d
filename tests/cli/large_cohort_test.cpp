#include <cmath>

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class LargeCohort : public StudyTest {
 protected:
  LargeCohort() { simulate("--samples 1500 --variants 1200 --signals 1 --format bgen --missing-rate 0.02"); }

  // Returns how many rows are estimates.
  static int expect_screen_keeps_its_promise(const std::vector<Row>& screened, const std::vector<Row>& exact) {
    int n_estimated = 0;
    EXPECT_EQ(screened.size(), exact.size());
    for (std::size_t i = 0; i < exact.size(); ++i) {
      if (screened[i] == exact[i]) continue;
      ++n_estimated;
      EXPECT_NEAR(screened[i].number("distance_z"), exact[i].number("distance_z"), 0.02);
      for (const char* column : {"interaction_p", "spread_p", "profile_p", "lineage_p"})
        EXPECT_EQ(screened[i].at(column), exact[i].at(column)) << column;
      for (const char* column : {"p_value", "distance_p", "kernel_p"}) {
        EXPECT_GE(std::min(screened[i].number(column), exact[i].number(column)), 0.01) << column;
        EXPECT_NEAR(screened[i].number(column) / exact[i].number(column), 1, 0.25) << column;
      }
    }
    return n_estimated;
  }
};

TEST_F(LargeCohort, TheScreenKeepsItsPromise) {
  for (const std::string metric : {"gunifrac", "aitchison", "gunifrac+knn:40:0.25"}) {
    SCOPED_TRACE(metric);
    const std::string flags = kTables + ("--bgen genotypes.bgen --interaction sex --maf 0 --metric " + metric);
    const std::vector<Row> exact = parse_rows(scan(flags + " --no-screen"));
    EXPECT_THAT(succeed("cat fresh/shards/*.json"), HasSubstr("\"screen_ranks\": {}"));
    EXPECT_GT(expect_screen_keeps_its_promise(parse_rows(scan(flags)), exact), 300);
    EXPECT_THAT(succeed("cat fresh/shards/*.json"), HasSubstr("\"kernel_p\": "));
  }
}

TEST_F(LargeCohort, AMatrixThatDoesNotCompressIsTestedExactly) {
  succeed(
      R"(awk 'BEGIN { print 1500; for (i = 1; i <= 1500; i++) { printf "S%05d", i; for (j = 1; j < i; j++) printf " %.3f", rand(); print "" } }' >noise.txt)");
  const std::string exact = scan("--bgen genotypes.bgen --distance noise.txt --no-screen");
  EXPECT_EQ(scan("--bgen genotypes.bgen --distance noise.txt"), exact);
}

TEST_F(LargeCohort, ThreadsShardsAndTheCacheChangeNoByte) {
  const std::string expected = scan(kTables + std::string("--bgen genotypes.bgen --threads 1"));
  succeed(job("--bgen genotypes.bgen --threads 3 --shard 1/3 --cache private"));
  EXPECT_THAT(shell(job("--bgen genotypes.bgen --shard 2/3 --cache private")).err, HasSubstr("from the cache"));
  succeed("truncate -s -9 private/*kernel-eigen*; " + job("--bgen genotypes.bgen --shard 3/3 --cache private"));
  EXPECT_EQ(merged(), expected);
  EXPECT_EQ(succeed("stat -c %a private/* | uniq"), "600\n");
  EXPECT_THAT(fail(job("--bgen genotypes.bgen --cache run/cache")), HasSubstr("cannot be among the results"));
}

using Memory = StudyTest;

TEST_F(Memory, TooLargeAJobIsRefusedWithWhatItNeeds) {
  simulate("--samples 20000 --variants 20 --format bed");
  EXPECT_THAT(fail("SLURM_MEM_PER_NODE=2000 " + job("--bfile genotypes")),
              ::testing::ContainsRegex("20000 samples: out of memory. It needs about [78].* GB"));
}

}  // namespace
}  // namespace composcan::test
