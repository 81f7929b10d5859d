// What users stored with a release must open in every later one. The files in tests/stored/ never change.

#include "tests/cli/study_fixture.h"
#include "tests/support/locations.h"

namespace composcan::test {
namespace {

using StoredFormats = ScratchTest;

TEST_F(StoredFormats, VersionOneOpensWhole) {
  std::filesystem::copy(source_directory() / "tests/stored/version1", path("."),
                        std::filesystem::copy_options::recursive);
  EXPECT_EQ(succeed("composcan merge results --out -"), read_file(path("merged.tsv")));
  EXPECT_THAT(succeed("composcan report results --out -"), HasSubstr("30 samples analysed"));
  EXPECT_EQ(succeed("touch clinical.tsv survival_gwas.tsv.gz; composcan run study.toml --print report"),
            "report.html\n");
}

// Its inputs are stored too, so that its ID can be checked against them.
class StoredWithInputs : public ScratchTest {
 protected:
  StoredWithInputs() {
    std::filesystem::copy(source_directory() / "tests/stored/version1_with_inputs", path("."),
                          std::filesystem::copy_options::recursive);
  }
};

TEST_F(StoredWithInputs, HitsAreTheSameAndAChangedTableIsNoticed) {
  expect_extends(succeed("composcan hits results --p 0.05 --permute 2"), read_file(path("hits.tsv")));
  EXPECT_THAT(succeed("composcan report results --permute 0 --out -"), HasSubstr("Principal coordinates"));
  EXPECT_THAT(fail("sed -i '2s/\\t[0-9.]*/\\t99/' covariates.tsv; composcan hits results"),
              HasSubstr("have changed since"));
}

TEST_F(StoredWithInputs, FinishesWithItsOwnRowsAndSettings) {
  const std::string rows = succeed("composcan merge results --out -");
  EXPECT_EQ(succeed("composcan run study.toml --finish; gzip -dc results/results.tsv.gz"), rows);
  EXPECT_THAT(read_file(path("report.html")), HasSubstr("were those of composcan 0.1.0"));
  EXPECT_THAT(fail("echo \"kinship = 'always'\" >>study.toml; composcan run study.toml --finish"),
              HasSubstr("another kinship"));
}

TEST_F(StoredWithInputs, NewRowsAreNotMixedWithItsOwn) {
  const std::string before = succeed("composcan merge results --out -");
  EXPECT_THAT(fail("echo \"tests = 'distance,kernel'\" >>study.toml; composcan run study.toml"),
              HasSubstr("composcan 0.1.0, whose rows cannot be mixed"));
  EXPECT_EQ(succeed("composcan merge results --out -"), before);
}

// That release took its column WBC for a cell type, and an age of -999 for an age.
TEST_F(StoredFormats, VersionTwoOpensWholeWithItsTablesAsTheyWereRead) {
  std::filesystem::copy(source_directory() / "tests/stored/version2", path("."),
                        std::filesystem::copy_options::recursive);
  EXPECT_EQ(succeed("composcan merge results --out -"), read_file(path("merged.tsv")));
  expect_extends(succeed("composcan hits results --p 0.05 --permute 0"), read_file(path("hits.tsv")));
  EXPECT_EQ(succeed("composcan run study.toml --finish; gzip -dc results/results.tsv.gz"),
            read_file(path("merged.tsv")));
  EXPECT_THAT(read_file(path("report.html")), HasSubstr("40 samples analysed"));
}

}  // namespace
}  // namespace composcan::test
