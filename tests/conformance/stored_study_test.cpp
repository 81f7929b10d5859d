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

TEST_F(StoredStudy, OfTheSecondReleaseOpensWhole) {
  succeed("cp -rL data/stored_0.2.0/. .; chmod -R u+w results");
  const std::string rows = succeed("gzip -dc results/results.tsv.gz");
  const std::string hits = read_file(path("results/hits.tsv"));
  EXPECT_EQ(succeed("composcan merge results --out -"), rows);
  expect_extends(succeed("composcan enrich results --against survival_gwas.tsv.gz --disjoint --top 35"),
                 read_file(path("results/enrichment.tsv")));
  succeed("composcan plot results --qq qq.png; composcan locus results --out locus.png --variant " +
          parse_rows(hits).at(0).at("variant_id"));
  EXPECT_EQ(succeed("composcan run study.toml --finish; gzip -dc results/results.tsv.gz"), rows);
  expect_extends(read_file(path("results/hits.tsv")), hits);
  EXPECT_THAT(read_file(path("report.html")), ::testing::HasSubstr("Principal coordinates"));

  succeed("composcan simulate --out other --samples 100 --variants 1760 --format bgen --seed 2");
  succeed(
      "composcan gwas --bgen other/genotypes.bgen --composition other/composition.tsv --tree lm22 --effects --out "
      "second");
  EXPECT_FALSE(parse_rows(succeed("composcan meta results/results.tsv.gz second --out -")).empty());
}

}  // namespace
}  // namespace composcan::test
