// Files as users hold them, each beside the result that it should give.

#include <fmt/core.h>

#include "tests/support/fixtures.h"
#include "tests/support/locations.h"

namespace composcan::test {
namespace {

using ::testing::HasSubstr;

class Cases : public ConformanceTest {
 protected:
  void open(const std::string& name) const {
    succeed(fmt::format("cp -f --no-preserve=mode '{}'/* .", (conformance_directory() / "cases" / name).string()));
  }

  // The row of the variant that has an effect.
  [[nodiscard]] Row scan(const std::string& command, const std::string& variant = "rs10") const {
    return row_of(fmt::format("rm -rf scan; composcan {} --out scan && composcan merge scan --out -", command),
                  variant);
  }
  [[nodiscard]] Row gwas(const std::string& composition) const {
    return scan("gwas --vcf g.vcf --composition " + composition);
  }
  [[nodiscard]] Row cox(const std::string& clinical) const {
    return scan("survival scan --vcf g.vcf --clinical " + clinical);
  }
  [[nodiscard]] Row row_of(const std::string& command, const std::string& variant = "rs10") const {
    return row_with(parse_rows(succeed(command)), {{"variant_id", variant}});
  }
  [[nodiscard]] Row meta(const std::string& second) const {
    for (const std::string& study : {std::string("a"), second})
      succeed(fmt::format(
          "[ ! -e {0}.vcf ] || composcan gwas --vcf {0}.vcf --composition cells.tsv --effects --out {0}", study));
    return row_of(fmt::format("composcan meta a {} --out -", second));
  }

  static void expect_near(const Row& row, const std::string& column, double expected, double relative = 1e-3) {
    EXPECT_NEAR(row.number(column) / expected, 1, relative) << column;
  }
};

TEST_F(Cases, BloodBlankRows) {
  open("blood-blank-rows");
  EXPECT_EQ(gwas("counts.csv"), gwas("clean.csv"));
}

TEST_F(Cases, BloodTotalColumn) {
  open("blood-total-column");
  const Row clean = gwas("clean.csv");
  EXPECT_EQ(gwas("fields.csv"), clean);
  EXPECT_EQ(gwas("named.csv").at("p_value"), clean.at("p_value"));
}

TEST_F(Cases, BrackenCombined) {
  open("bracken-combined");
  EXPECT_EQ(gwas("bracken.tsv"), gwas("clean.tsv"));
}

TEST_F(Cases, FlowJoNestedGates) {
  open("flowjo-nested-gates");
  expect_near(gwas("flowjo.csv --id-pattern 'P[0-9]+'"), "p_value", 1.36461e-16,
              0.01);  // its percentages have three digits
}

TEST_F(Cases, LongTables) {
  open("long-table-pooled");
  expect_near(gwas("leiden.csv"), "p_value", 1.22881e-06);
  expect_near(gwas("catalyst.csv"), "p_value", 1.34226e-16);
}

TEST_F(Cases, TimerRows) {
  open("timer-rows");
  EXPECT_EQ(parse_rows(succeed("composcan distance --composition timer.csv --out -")).size(), 10);
}

TEST_F(Cases, TracesInUniFrac) {
  open("traces-unifrac");
  const std::string distance = "composcan distance --tree t.nwk --metric unifrac --out - --composition ";
  EXPECT_EQ(succeed(distance + "comp.tsv"), succeed(distance + "clean.tsv"));
}

TEST_F(Cases, CBioPortalEndpoints) {
  open("cbioportal-pfs-dfs");
  for (const char* endpoint : {"OS", "PFS", "DFS", "DSS"})
    expect_near(cox(fmt::format("clinical.txt --time MONTHS --event {}_STATUS", endpoint)), "beta", 0.604903);
}

TEST_F(Cases, EventColumnAlive) {
  open("event-column-alive");
  EXPECT_THAT(fail("composcan survival scan --vcf g.vcf --clinical clinical.tsv --time months --event alive --out x"),
              HasSubstr("--censored"));
  expect_near(cox("clinical.tsv --time months --censored alive"), "beta", 0.604903);
}

TEST_F(Cases, TimesThatNearlyTie) {
  open("time-near-ties");
  const Row row = cox("clinical.tsv");
  EXPECT_EQ(row, cox("clean.tsv"));
  expect_near(row, "beta", 0.587396);
}

TEST_F(Cases, Minus999InAge) {
  open("minus999-in-age");
  const Row row = scan("gwas --vcf g.vcf --composition comp.tsv --covar cov_age-999.tsv", "v0");
  EXPECT_EQ(row.number("n"), 57);
  expect_near(row, "kernel_r2", 0.25065);
}

TEST_F(Cases, FinnGenListsOfIds) {
  open("finngen-rsids");
  const std::string table = succeed(
      "composcan gwas --composition comp.tsv --bfile g --out o && "
      "composcan enrich o --top 38 --column p_value --against finngen.tsv --id-col rsids");
  EXPECT_EQ(parse_rows(table).at(0).number("matched"), 20);
}

TEST_F(Cases, GenesOfNcbiAndUcsc) {
  open("genes-ncbi-ucsc");
  static_cast<void>(gwas("cells.tsv"));
  for (const std::string file : {"ncbi.gff", "ncbi.gtf", "ucsc.gtf"})
    EXPECT_EQ(row_of("composcan hits scan --permute 0 --genes " + file).at("nearest_gene"), "BBB2") << file;
}

TEST_F(Cases, MetaWithAChrPrefix) {
  open("meta-chr-prefix");
  const Row row = meta("b_chr.tsv");
  EXPECT_EQ(row, meta("b.tsv"));
  expect_near(row, "effect.NK", 0.820388);
}

TEST_F(Cases, MetaWithAMirroredIndel) {
  open("meta-mirror-indel");
  const Row row = meta("b");
  EXPECT_EQ(row, meta("b_clean"));
  expect_near(row, "effect.NK", 0.820388);
}

TEST_F(Cases, MetaWithAPalindromeOnTheOtherStrand) {
  open("meta-reverse-strand-palindrome");
  expect_near(meta("b"), "effect.NK", 0.820388);
}

TEST_F(Cases, MetaOfOverlappingSites) {
  open("meta-overlap");
  succeed(
      "for s in site1 site2 disjoint1 disjoint2; do composcan gwas --bfile un --composition cells.tsv --keep $s.txt "
      "--effects --out $s; done");
  EXPECT_THAT(fail("composcan meta site1 site2 --out meta.tsv"),
              ::testing::AllOf(HasSubstr("site1"), HasSubstr("site2")));
  succeed("composcan meta disjoint1 disjoint2 --out meta.tsv");
}

TEST_F(Cases, InbredDuplicates) {
  open("inbred-duplicates");
  EXPECT_EQ(parse_rows(succeed("composcan kinship --bfile inb --pairs pairs.tsv; cat pairs.tsv")).size(), 240);
}

TEST_F(Cases, KingKin0WithoutKin) {
  open("king-kin0-without-kin");
  for (const std::string file : {"king.kin0", "king.kin"})
    EXPECT_GT(scan("gwas --bfile fam --composition cells.tsv --kinship " + file, "rs1040").number("p_value"), 1e-3)
        << file;
}

}  // namespace
}  // namespace composcan::test
