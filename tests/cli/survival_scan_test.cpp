// The scan of survival, and enrichment between scans that share people.

#include <cmath>

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

// Survival depends on the myeloid share, and on no variant except through that.
class SurvivalScan : public StudyTest {
 protected:
  static constexpr const char* kScan = "composcan survival scan --bfile genotypes --clinical clinical.tsv ";

  [[nodiscard]] std::string rows_of(const std::string& flags) const {
    return succeed(std::string("rm -rf fresh; ") + kScan + flags + " --out fresh; composcan merge fresh --out -");
  }

  [[nodiscard]] Row verdict(const std::string& flags) const {
    return parse_rows(succeed("composcan enrich run --column p_value --top 2000 " + flags)).at(0);
  }
};

TEST_F(SurvivalScan, IsAnOrdinaryRun) {
  simulate("--samples 500 --variants 600 --signals 1 --format bed");
  const std::string table = rows_of("--covar-name age,sex --threads 1");
  EXPECT_THAT(table, HasSubstr("\tvariant_id\tp_value\tneg_log_10_p_value\tbeta\tstandard_error\thazard_ratio\t"));
  EXPECT_EQ(rows_of("--covar covariates.tsv --covar-name age,sex"), table);
  EXPECT_EQ(
      succeed(fmt::format(
          "for k in 3 1 2; do {} --covar-name age,sex --shard $k/3 --out parts; done; composcan merge parts --out -",
          kScan)),
      table);

  const std::string planted = parse_rows(read_file(path("truth.tsv"))).at(0).at("variant_id");
  const Row row = row_with(parse_rows(table), {{"variant_id", planted}});
  EXPECT_LT(row.number("p_value"), 1e-4);
  EXPECT_EQ(row.at("full_fit"), "1");
  EXPECT_NEAR(std::log(row.number("hazard_ratio")), row.number("beta"), 1e-5);
  EXPECT_THAT(succeed("composcan hits parts --p 1e-3 --out hits.tsv --credible -"), HasSubstr("\t" + planted + "\t"));
  EXPECT_EQ(row_with(parse_rows(succeed("composcan merge parts --gwas-ssf survival --out -")),
                     {{"rsid", "#NA"}, {"beta", row.at("beta")}})
                .at("p_value"),
            row.at("p_value"));
  EXPECT_THAT(succeed("composcan plot parts --manhattan m.png; composcan report parts --p 1e-3 --out -"),
              AllOf(HasSubstr("scan of survival"), HasSubstr("Hazard ratio")));
  EXPECT_THAT(fail("sed -i '2s/\\t[0-9]*/\\t1/' clinical.tsv; composcan hits parts"), HasSubstr("have changed since"));
}

TEST_F(SurvivalScan, OneStepEstimatesAreCloseToFullFits) {
  simulate("--samples 1200 --variants 300 --signals 0 --format bed");
  succeed(
      R"(awk -v OFS='\t' '{ print $0, NR == 1 ? "entry" : int($2 * (NR % 3) / 3) }' clinical.tsv >c; mv c clinical.tsv)");
  const std::vector<Row> quick = parse_rows(rows_of("--covar-name age --entry entry --strata sex"));
  const std::vector<Row> full = parse_rows(rows_of("--covar-name age --entry entry --strata sex --fit-p 1"));
  ASSERT_EQ(quick.size(), full.size());
  for (std::size_t v = 0; v < full.size(); ++v) {
    EXPECT_EQ(quick[v].at("p_value"), full[v].at("p_value"));
    const double z = full[v].number("beta") / full[v].number("standard_error");
    EXPECT_NEAR(quick[v].number("beta") / full[v].number("standard_error"), z,
                0.01 + 0.08 * z * z);  // the error is of second order
  }
  EXPECT_THAT(fail(std::string(kScan) + "--entry time --time age --out bad"), HasSubstr("is after the time"));
  EXPECT_THAT(fail(std::string(kScan) + "--strata time --out bad"), HasSubstr("Name a column of categories"));
}

TEST_F(SurvivalScan, TwinsWhoShareTheirFateGetTheMixedModel) {
  simulate("--samples 400 --variants 10000 --signals 0 --related 1 --format bed");
  // Six in seven pairs of twins have one outcome, and three in seven of siblings.
  succeed(
      R"(awk -v OFS='\t' 'NR > 1 && NR % 2 == 1 && NR % 7 < ((NR - 3) / 2 % 5 < 2 ? 6 : 3) { $2 = time + 1; $3 = event } { time = $2; event = $3 } 1' clinical.tsv >c; mv c clinical.tsv)");
  const auto share_below_5_percent = [&](const std::string& flags) {
    const std::vector<Row> rows = parse_rows(rows_of(flags));
    return static_cast<double>(
               std::ranges::count_if(rows, [](const Row& row) { return row.number("p_value") < 0.05; })) /
           static_cast<double>(rows.size());
  };
  EXPECT_GT(share_below_5_percent("--kinship none"), 0.085);
  EXPECT_NEAR(share_below_5_percent(""), 0.05, 0.015);
}

TEST_F(SurvivalScan, SharedPeopleMakeNoEnrichment) {
  simulate("--samples 200 --variants 40000 --signals 0 --format bed");
  // Those with more macrophages die first.
  succeed(
      R"(awk -F '\t' 'NR == 1 { print "IID time event"; next } { print $1, 2 - $15 - $16 - $17 + NR * 37 % 100 / 300, 1 }' composition.tsv >clinical.tsv)");
  succeed(job("--bfile genotypes") + kScan + "--out survival; composcan merge survival --out survival.tsv");
  const Row exact = verdict("--against survival");
  EXPECT_LT(exact.number("shift_p"), 0.001);
  EXPECT_EQ(exact.at("shared_people"), "200");
  EXPECT_EQ(exact.at("verdict"), "not_enriched");
  succeed(std::string(kScan) + "--beyond run --out kept");
  EXPECT_EQ(verdict("--against kept"), exact);
  EXPECT_EQ(verdict("--against survival.tsv").at("verdict"), "undecided");
  EXPECT_EQ(verdict("--against survival.tsv --disjoint").at("verdict"), "undecided");
  EXPECT_THAT(fail("composcan enrich run --against survival --disjoint"), HasSubstr("200 people are in both"));
  // The same people under other IDs, in a file with its alleles the other way round.
  succeed(
      R"(plink2 --bfile genotypes --ref-allele force genotypes.bim 5 2 --make-bed --out renamed; sed -i 's/S0/P0/g' renamed.fam
             sed 's/S0/P0/' clinical.tsv >renamed.tsv; composcan survival scan --bfile renamed --clinical renamed.tsv --out other_ids)");
  const Row renamed = verdict("--against other_ids");
  EXPECT_EQ(renamed.at("shared_people"), "200");
  EXPECT_EQ(renamed.at("verdict"), "undecided");
  EXPECT_THAT(fail("composcan enrich run --against other_ids --disjoint"), HasSubstr("200 people are in both"));
  succeed("rm clinical.tsv");
  EXPECT_EQ(verdict("--against survival").at("shared_people"), "NA");
}

TEST_F(SurvivalScan, GenotypesConfirmDifferentPeople) {
  simulate("--samples 200 --variants 2000 --signals 0 --format bed");
  succeed("awk 'NR % 2 { print $2 }' genotypes.fam >half\n" + job("--bfile genotypes --keep half") + kScan +
          "--remove half --out survival");
  EXPECT_THAT(shell("composcan enrich run --against survival").err, HasSubstr("no person, by ID or by genotypes,"));
}

TEST_F(SurvivalScan, AStudyGivesTheRowsOfTwoScansWhetherOrNotTheyShareADecoding) {
  simulate("--samples 150 --variants 600 --missing-rate 0.02");
  succeed("sed -i '/^against\\|^disjoint/d' study.toml");
  for (const std::string edit : {":", "sed -i 2,30d clinical.tsv; sed -i 100,120d composition.tsv"}) {
    succeed(edit + "; rm -rf results alone; composcan run study.toml");
    EXPECT_EQ(merged("results"), scan(kTables));
    succeed(
        "composcan survival scan --vcf genotypes.vcf.gz --clinical clinical.tsv --covar covariates.tsv --beyond "
        "results --out alone");
    EXPECT_EQ(merged("results/survival"), merged("alone"));
  }
}

TEST_F(SurvivalScan, AStudyRunsBothScansOnOneNodeOrInJobs) {
  simulate("--samples 300 --variants 20000 --format bed");
  succeed("echo 'permute = 0' >>study.toml; composcan run study.toml");
  EXPECT_EQ(parse_rows(read_file(path("results/enrichment.tsv"))).at(0).at("verdict"), "enriched");
  const std::string own = read_file(path("results/enrichment_clinical.tsv"));
  EXPECT_EQ(parse_rows(own).at(0).at("shared_people"), "300");
  EXPECT_THAT(read_file(path("report.html")), HasSubstr("beyond what their composition explains"));
  succeed(
      "rm -r results; composcan run study.toml --prepare; seq 22 | xargs -n 1 composcan run study.toml --chr; "
      "composcan run study.toml --finish");
  EXPECT_EQ(read_file(path("results/enrichment_clinical.tsv")), own);

  EXPECT_THAT(shell("sed -i 2d clinical.tsv; rm -r results/survival; composcan run study.toml").err,
              HasSubstr("299 people are in both scans"));
}

}  // namespace
}  // namespace composcan::test
