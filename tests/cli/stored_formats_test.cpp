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

}  // namespace
}  // namespace composcan::test
