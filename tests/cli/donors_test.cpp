// Tables of single cells, several samples of one donor, and names that hold more than the donor's.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

class Donors : public StudyTest {
 protected:
  [[nodiscard]] std::string distances(const std::string& table, const std::string& flags = "") const {
    write("in.csv", table);
    return succeed("composcan distance --metric euclidean --composition in.csv " + flags);
  }
  [[nodiscard]] std::string refusal(const std::string& table, const std::string& flags) const {
    write("in.csv", table);
    return fail("composcan distance --composition in.csv " + flags);
  }

  static constexpr const char* kCells = R"("","orig.ident","nCount_RNA","donor","cell.type"
"AAC-1","b1",900,"b","T, naive"
"AAG-1","a1",800,"a","B"
"AAT-1","a2",700,"a","T, naive"
"ACA-1","a2",750,"a","T, naive"
"ACC-1","a1",500,"a","NK"
"ACG-1","b1",600,"b","NK"
"ACT-1","b1",650,"b",NA
"AGA-1","c1",650,"c","B"
)";
};

TEST_F(Donors, CellsAreCountedBySampleAndType) {
  const std::string expected = distances("id,B,NK,T\na,1,1,2\nb,0,1,1\nc,1,0,0\n");
  EXPECT_EQ(distances(kCells, "--type-col cell.type --sample-col donor"), expected);
  const std::vector<Row> pooled =
      parse_rows(distances(kCells, "--type-col cell_type --sample-col orig.ident --id-pattern '^[a-z]' --pool"));
  EXPECT_EQ(pooled, parse_rows(expected));
  EXPECT_EQ(parse_rows(distances(kCells, "--type-col cell.type --sample-col donor --min-cells 2")).size(), 2);
}

TEST_F(Donors, ATableOfCellsThatIsUnclearIsRefused) {
  EXPECT_THAT(refusal(kCells, ""), HasSubstr("--type-col"));
  EXPECT_THAT(refusal(kCells, "--type-col cell.type"), HasSubstr("'orig.ident', 'donor' with --sample-col"));
  EXPECT_THAT(refusal("sample,type,n\na,T,5\na,T,6\nb,B,2\n", "--type-col type"), HasSubstr("no single cells"));
  EXPECT_THAT(refusal("sample,type,tally\na,T,5\na,B,6\nb,B,2\n", "--type-col type"), HasSubstr("no single cells"));
}

TEST_F(Donors, PoolingAddsCountsAndAveragesShares) {
  EXPECT_EQ(distances("id,T,B\na,10,0\nb,3,4\na,20,970\n", "--pool"), distances("id,T,B\na,30,970\nb,3,4\n"));
  write("map.txt", "x a\ny a\nz b\n");
  const std::string shares = "id,T,B\nx,0.25,0.25\nz,0.5,0.5\ny,0,0.75\n";
  EXPECT_EQ(distances(shares, "--pool --id-map map.txt"), distances("id,T,B\na,0.25,0.75\nb,0.5,0.5\n"));
  EXPECT_THAT(refusal(shares, "--id-map map.txt"),
              AllOf(HasSubstr("'a' is there twice, as 'x' and 'y'"), HasSubstr("--pool")));
}

TEST_F(Donors, FlagsSettleTheLayout) {
  const std::string expected = distances("id,u,v\na,1,20\nb,3,4\nc,9,4\n");
  EXPECT_EQ(distances("x,a,b,c\nu,1,3,9\nv,20,4,4\n", "--samples-in columns"), expected);
  EXPECT_EQ(distances("taxon,u,v\na,1,20\nb,3,4\nc,9,4\n", "--samples-in rows"), expected);
  EXPECT_EQ(distances("sample,u,who,v\nt1,1,a,20\nt2,3,b,4\nt3,9,c,4\n", "--sample-col who"), expected);
}

TEST_F(Donors, APatternCutsEveryFilesNames) {
  simulate("--samples 40 --variants 100 --format bed");
  const std::string flags = std::string("--bfile genotypes --remove gone ") + kTables;
  write("gone", "S00007\n");
  const std::string cox = "composcan survival cox --composition composition.tsv --clinical clinical.tsv ";
  const std::string expected = scan(flags) + succeed(cox);
  succeed(R"(sed -i 's/S000../TCGA-&-01A/' composition.tsv; sed -i 's/S000../TCGA-&-10B-01D/g' genotypes.fam)");
  EXPECT_THAT(fail("composcan gwas --out run " + flags), HasSubstr("--id-pattern"));
  const std::string pattern = R"( --id-pattern 'TCGA-(S\d+)')";
  EXPECT_EQ(scan(flags + pattern) + succeed(cox + pattern), expected);
  EXPECT_THAT(succeed("composcan report fresh --clinical clinical.tsv --out -"), HasSubstr("regression of 39 people"));
  EXPECT_THAT(fail(cox + "--id-pattern '('"), HasSubstr("no regular expression"));
}

TEST_F(Donors, ListsAndTheReportTakeTissueNames) {
  simulate("--samples 40 --variants 100");
  write("gone", "S00007\n");
  const std::string expected = scan(std::string("--remove gone") + kTables);
  succeed(R"(cut -f 1 composition.tsv | sed 's/.*/t& &/' >map; sed 's/ / c/' map >clinic_map
             sed -i s/^S/tS/ composition.tsv gone; sed -i s/^S/cS/ clinical.tsv)");
  EXPECT_EQ(scan(std::string("--remove gone --id-map map") + kTables), expected);
  const std::string report = "composcan report fresh --clinical clinical.tsv --out - ";
  EXPECT_THAT(fail(report), HasSubstr("--id-map"));
  EXPECT_THAT(succeed(report + "--id-map clinic_map"), HasSubstr("regression of 39 people"));
}

TEST_F(Donors, CovariatesComeFromSeveralTables) {
  simulate("--samples 40 --variants 100");
  const std::string expected = scan(kTables);
  succeed(
      "cut -f 1-3 covariates.tsv >a.tsv; (head -1 covariates.tsv; tail -n +2 covariates.tsv | sort -r) | cut -f 1,3- "
      ">b.tsv");
  const std::string flags = "--composition composition.tsv --tree lm22 --covar a.tsv b.tsv";
  EXPECT_EQ(scan(flags), expected);
  succeed("composcan hits fresh; sed -i '2s/female/male/; t; 2s/male/female/' b.tsv");
  EXPECT_THAT(fail("composcan gwas --vcf genotypes.vcf.gz --out run " + flags),
              HasSubstr("b.tsv, line 2, column 'sex': a.tsv has this column too"));
}

TEST_F(Donors, AccentsAreOneHoweverTheyAreComposed) {
  simulate("--samples 40 --variants 100");
  const std::string sites =
      R"(awk 'NR == 1 { print $1, "site"; next } { print $1, NR % 2 ? "Oslo" : NR % 4 ? "{}" : "{}" }' covariates.tsv >sites)";
  const auto with_sites = [&](const std::string& one, const std::string& other) {
    std::string command = sites;
    command.replace(command.find("{}"), 2, one);
    succeed(command.replace(command.find("{}"), 2, other));
    return scan("--composition composition.tsv --covar sites");
  };
  EXPECT_EQ(with_sites("Z\xC3\xBCrich", "ZU\xCC\x88RICH"), with_sites("Zurich", "Zurich"));
}

}  // namespace
}  // namespace composcan::test
