#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using StoredStudy = ConformanceTest;

TEST_F(StoredStudy, OfTheFirstReleaseOpensWhole) {
  succeed("cp -rL data/stored_0.1.0/. .; chmod -R u+w results");
  EXPECT_EQ(succeed("composcan merge results --out -"), succeed("gzip -dc results/results.tsv.gz"));
  expect_extends(succeed("composcan hits results --permute 100"), read_file(path("results/hits.tsv")));
  expect_extends(succeed("composcan enrich results --against survival_gwas.tsv.gz"),
                 read_file(path("results/enrichment.tsv")));
  EXPECT_THAT(succeed("composcan plot results --qq qq.png; composcan report results --out -"),
              ::testing::HasSubstr("Principal coordinates"));
}

}  // namespace
}  // namespace composcan::test
