// Chromosomes as PLINK codes them, as other species have them, and as a cluster's jobs share them.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::ElementsAre;

class Chromosomes : public StudyTest {
 protected:
  Chromosomes() { simulate("--samples 60 --variants 400"); }

  // Writes renamed.vcf with the first chromosomes under the given names, and without the others.
  void rename(const std::string& names, bool with_contigs = false) const {
    succeed(fmt::format(
        R"(gzip -dc genotypes.vcf.gz | awk -v OFS='\t' -v list='{}' -v contigs={:d} 'BEGIN {{ n = split(list, name, " ") }}
           /^##contig/ {{ next }}
           /^#CHROM/ && contigs {{ for (i = 1; i <= n; i++) print "##contig=<ID=" name[i] ">" }}
           /^#/ {{ print; next }} $1 <= n {{ $1 = name[$1]; print }}' >renamed.vcf)",
        names, with_contigs));
  }
  static std::vector<std::string> chromosomes_of(const std::string& table) {
    std::vector<std::string> names;
    for (const Row& row : parse_rows(table)) {
      if (names.empty() || names.back() != row.at("chromosome")) names.push_back(row.at("chromosome"));
    }
    return names;
  }
  const std::string renamed = std::string("--vcf renamed.vcf") + kTables;
};

TEST_F(Chromosomes, PlinksCodesHoldInAVcf) {
  rename("X Y XY MT");
  const std::string expected = scan(renamed);
  rename("23 24 25 26", true);
  EXPECT_EQ(scan(renamed), expected);
}

TEST_F(Chromosomes, AnotherSpeciesKeepsItsNumbers) {
  const std::string expected = scan(std::string("--chr 1-4") + kTables);
  rename("23 25 26 29 30 MT", true);
  EXPECT_THAT(fail(job("--vcf renamed.vcf")), HasSubstr("--autosomes"));
  EXPECT_THAT(chromosomes_of(scan(renamed + "--autosomes 29")), ElementsAre("23", "25", "26", "29", "MT", "X"));
  succeed("composcan merge fresh --expect 23,X --out all.tsv; composcan hits fresh --p 0.1 --permute 0");
  expect_same_p(scan(renamed + "--autosomes 29 --chr 1-29"), expected, 1e-9);
  EXPECT_THAT(chromosomes_of(scan(renamed + "--autosomes 29 --chr 29-X")), ElementsAre("29", "X"));

  rename("23 29");
  EXPECT_THAT(fail(job("--vcf renamed.vcf") + "composcan merge run --out -"), HasSubstr("--autosomes"));
  rename("23 24 25 MT", true);
  EXPECT_THAT(fail(job("--vcf renamed.vcf", "fish")), HasSubstr("beside 23 and 24"));
}

TEST_F(Chromosomes, AClusterCoversWhatOneNodeDoes) {
  rename("2 5 X scaffold_7 Y");
  succeed(R"(sed -i '/^Y/s/\t[ACGT]\t[ACGT]\t/\tA\t.\t/' renamed.vcf)");  // Y has nothing to test
  const std::string expected = scan(renamed);
  EXPECT_THAT(chromosomes_of(expected), ElementsAre("2", "5", "23", "scaffold_7"));
  write("study.toml",
        "vcf = 'renamed.vcf'\ncomposition = 'composition.tsv'\ntree = 'lm22'\ncovar = 'covariates.tsv'\nout = 'run'\n");
  EXPECT_EQ(succeed("composcan run study.toml --print chromosomes"), "2\n5\n23\n24\nscaffold_7\n");
  const std::string finish = "composcan run study.toml --finish";
  EXPECT_THAT(fail("for c in 2 5 24 scaffold_7; do composcan run study.toml --chr $c; done; " + finish),
              HasSubstr("no job has scanned the chromosomes 23."));
  EXPECT_THAT(fail("composcan run study.toml --chr 77"), HasSubstr("no variant to test"));
  EXPECT_EQ(succeed("composcan run study.toml --chr X; " + finish + "; gzip -dc run/results.tsv.gz"), expected);
}

TEST_F(Chromosomes, OddOrAbsentNamesReachTheReport) {
  rename("=x");
  succeed(job("--vcf renamed.vcf"));
  EXPECT_FALSE(parse_rows(succeed("composcan hits run --p 0.5 --permute 0")).empty());
  // The simulator's BGEN, with the chromosome of its first variant taken out.
  simulate("--samples 60 --variants 22 --format bgen");
  std::string bytes = read_file(path("genotypes.bgen"));
  bytes.replace(bytes.find(std::string("sim1\1\0"
                                       "1",
                                       7)) +
                    4,
                3, std::string(2, '\0'));
  write("blank.bgen", bytes);
  EXPECT_THAT(succeed(job("--bgen blank.bgen --maf 0 --mac 0", "blank") + "composcan hits blank --p 1 --permute 0"),
              HasSubstr("\n0\t"));
}

TEST_F(Chromosomes, APositionPastTheLimitIsNoCorruption) {
  rename("1");
  EXPECT_THAT(fail(R"(sed -i '$s/\t[0-9]*/\t4294967296/' renamed.vcf; )" + job("--vcf renamed.vcf")),
              ::testing::AllOf(HasSubstr("beyond the limit of 4294967295"), Not(HasSubstr("corrupt"))));
}

}  // namespace
}  // namespace composcan::test
