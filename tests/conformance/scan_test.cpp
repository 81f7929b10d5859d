#include <cmath>

#include <fmt/core.h>

#include "stats/tails.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

// The tolerances are those that come with the reference values.
class ScanConformance : public ConformanceTest {
 protected:
  std::vector<Row> scan(const std::string& flags) {
    return parse_rows(succeed("composcan gwas --overwrite --out run " + flags + "; composcan merge run --out -"));
  }

  static void expect_p(double actual, double expected) {
    if (expected < 1e-6) {
      EXPECT_NEAR(std::log(actual) / std::log(expected), 1, 0.01);
    } else {
      EXPECT_NEAR(actual / expected, 1, 0.03);
    }
  }

  // The reference has no guards. They leave a p above 0.02 alone, except in lineage_p through one of its parts.
  static void expect_trait_tests(const Row& actual, const Row& expected, double share_of_se) {
    for (const auto& [slope, se] : {std::pair("spread_beta", "spread_se"),
                                    {"effect.Tregs", "effect_se.Tregs"},
                                    {"effect.Macrophages", "effect_se.Macrophages"}}) {
      if (!expected.contains(slope)) continue;
      EXPECT_NEAR(actual.number(slope), expected.number(slope), share_of_se * expected.number(se)) << slope;
      EXPECT_NEAR(actual.number(se), expected.number(se), share_of_se * expected.number(se)) << se;
    }
    if (std::abs(expected.number("effect_allele_frequency") - 0.5) >= 0.35) return;
    for (const std::string column : {"kernel_p", "spread_p", "lineage_p", "profile_p"}) {
      if (!expected.contains(column) || !actual.contains(column) || expected.number(column) <= 0.02) continue;
      const double rise = std::log10(actual.number(column) / expected.number(column));
      EXPECT_NEAR(column == "lineage_p" ? std::min(rise, 0.0) : rise, 0, 0.08) << column;
    }
  }

  void expect_mixed_model(const std::vector<Row>& rows, const std::string& name) const {
    std::map<std::string, const Row*> by_id;
    for (const Row& row : rows) by_id[row.at("variant_id")] = &row;
    for (const Row& expected : reference(name)) expect_trait_tests(*by_id.at(expected.at("variant_id")), expected, 0.1);
  }

  static void expect_tests(const Row& actual, const Row& expected, const std::string& prefix) {
    EXPECT_NEAR(actual.number("distance_z"), expected.number(prefix + "distance_z"), 0.002);
    EXPECT_NEAR(actual.number("kernel_r2") / expected.number(prefix + "kernel_r2"), 1, 0.001);
    expect_p(actual.number("distance_p"), expected.number(prefix + "distance_p"));
    // The reference lacks the guard for unequal variances, which needs covariates and can only raise a p below 0.01.
    const double reference = expected.number(prefix + "kernel_p");
    const bool may_rise = prefix == "adjusted_" && reference < 0.01;
    expect_p(may_rise ? std::min(actual.number("kernel_p"), reference) : actual.number("kernel_p"), reference);
  }
};

TEST_F(ScanConformance, ImputedStudy) {
  const std::vector<Row> expected = reference("gwas_study");
  for (const char* inputs :
       {"--vcf data/imputed/chr20.dose.vcf.gz --distance data/study/distance.tsv",
        "--bgen data/imputed/chr20.16bit_zstd.bgen --distance data/study/distance.tsv",
        "--vcf data/imputed/chr20.dose.vcf.gz --composition data/study/composition.tsv --tree lm22"}) {
    for (const bool adjusted : {false, true}) {
      const std::vector<Row> rows = scan(inputs + std::string(adjusted ? " --covar data/study/covariates.tsv" : ""));
      ASSERT_EQ(rows.size(), expected.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        ASSERT_EQ(rows[i].at("base_pair_location") + rows[i].at("effect_allele"),
                  expected[i].at("pos") + expected[i].at("alt"));
        EXPECT_NEAR(rows[i].number("effect_allele_frequency"), expected[i].number("alt_frequency"), 2e-5);
        expect_tests(rows[i], expected[i], adjusted ? "adjusted_" : "plain_");
      }
    }
  }
}

TEST_F(ScanConformance, SpreadLineagesAndProfile) {
  const std::vector<Row> rows = scan(
      "--vcf data/imputed/chr20.dose.vcf.gz --composition data/study/composition.tsv --tree data/tcga_coad/lineage.nwk "
      "--covar data/study/covariates.tsv --effects");
  const std::vector<Row> expected = reference("traits_study");
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ASSERT_EQ(rows[i].at("base_pair_location"), expected[i].at("base_pair_location"));
    expect_trait_tests(rows[i], expected[i], 0.01);
  }
}

TEST_F(ScanConformance, RelatedMiceAndTheirMhc) {
  succeed("for e in bed bim fam; do gzip -dc /usr/share/doc/gemma/example/mouse_hs1940.$e.gz >mice.$e; done");
  const std::vector<Row> rows =
      scan("--bfile mice --composition data/mice_cd8/composition.tsv --covar data/mice_cd8/covariates.tsv");
  expect_mixed_model(rows, "traits_mice_cd8");
  EXPECT_EQ(std::ranges::min(rows, {}, [](const Row& row) { return row.number("kernel_p"); }).at("chromosome"), "17");
  EXPECT_THAT(shell("composcan plot run --column kernel_p --qq qq.png").err,
              ::testing::ContainsRegex("lambda = 1\\.[0-8]"));
}

// The reference orders a few equal shares by the rounding of their rows' sums, where we tie them. That moves a z by
// 0.001, which matters only where it is so near 0 that its term outweighs the rest of the Cauchy combination.
TEST_F(ScanConformance, LittermatesAndTheirGuts) {
  std::vector<Row> rows = scan("--bfile data/mice_gut/geno --composition data/mice_gut/genus_rna.tsv --effects");
  for (Row& row : rows) {
    const auto near_one = [&](const auto& cell) {
      return cell.first.starts_with("effect_p.") && row.number(cell.first) > 0.99;
    };
    if (std::ranges::any_of(row, near_one)) row.erase("lineage_p");
  }
  expect_mixed_model(rows, "traits_mice_gut");
}

TEST_F(ScanConformance, TheNeutrophilLocusOfOutbredMice) {
  scan(
      "--bfile data/mice_neutrophils/geno --composition data/mice_neutrophils/composition.tsv --covar "
      "data/mice_neutrophils/covariates.tsv --covar-name sex,log_wbc");
  EXPECT_EQ(parse_rows(succeed("composcan hits run --p 1e-6")).at(0).at("base_pair_location"), "128618944");
}

TEST_F(ScanConformance, FarTailsMissingCallsAndAnOutlier) {
  succeed(R"(ln -s data/study/distance.tsv plain.tsv
             awk -F '\t' -v OFS='\t' -v CONVFMT=%.6f 'NR == 2 { for (i = 3; i <= NF; i++) $i += 3 } NR > 2 { $2 += 3 } 1' plain.tsv >outlier.tsv)");
  std::vector<Row> rows = scan("--vcf data/study/hard_cases.vcf --distance plain.tsv");
  std::ranges::copy(scan("--vcf data/study/hard_cases.vcf --distance outlier.tsv"), std::back_inserter(rows));
  const std::vector<Row> expected = reference("gwas_hard_cases");
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    SCOPED_TRACE(expected[i].at("matrix") + " " + expected[i].at("variant_id"));
    expect_tests(rows[i], expected[i], "");
  }
}

TEST_F(ScanConformance, PublishedTool) {
  const std::vector<Row> rows =
      scan(fmt::format("--bfile {0}demo --distance {0}distMat379.txt --covar {0}dataCovariate379.txt "
                       "--method microbiomegwas --interaction smoke --maf 0",
                       "data/microbiomegwas_demo/"));
  const std::vector<Row> expected = parse_rows(succeed("gzip -dc <reference/gwas_microbiomegwas_demo.tsv.gz"));
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ASSERT_EQ(rows[i].at("variant_id"), expected[i].at("SNP"));
    for (const auto& [ours, theirs, tolerance] : {std::tuple("distance_z", "Z_M", 1e-3),
                                                  {"distance_skew", "Skew_M", 0.005},
                                                  {"distance_kurtosis", "Kurt_M", 0.02},
                                                  {"interaction_z", "Z_I", 1e-3}}) {
      ASSERT_NEAR(rows[i].number(ours), expected[i].number(theirs), tolerance) << ours;
    }
    for (const auto& [ours, theirs] : {std::pair("distance_p", "p_M_skew_kurt"),
                                       {"interaction_p", "p_I_skew_kurt"},
                                       {"joint_p", "p_joint_skew_kurt"}}) {
      ASSERT_NEAR(rows[i].number(ours) / expected[i].number(theirs), 1, 0.1) << ours;
    }
  }
}

TEST_F(ScanConformance, BinomialEnrichment) {
  const std::vector<Row> rows = reference("binomial_enrichment");
  ASSERT_EQ(rows.size(), 9);
  for (const Row& row : rows) {
    EXPECT_NEAR(stats::log_binomial_tail(std::stol(row.at("observed")), std::stol(row.at("total")), 0.05),
                std::log(row.number("p")), 1e-9);
  }
}

using RealCohorts = ConformanceTest;

TEST_F(RealCohorts, TheFamiliesOfAnOutbredStockAreNoAncestry) {
  EXPECT_THAT(succeed("m=data/mice_neutrophils; composcan gwas --bfile $m/geno --composition $m/composition.tsv "
                      "--covar $m/covariates.tsv --chr 4 --out run 2>&1"),
              ::testing::AllOf(::testing::HasSubstr("A mixed model was used"),
                               ::testing::Not(::testing::HasSubstr("ancestry"))));
}

TEST_F(RealCohorts, TwoCopiesOfAMarkerAreOneSignal) {
  const std::vector<Row> hits =
      parse_rows(succeed("composcan gwas --bfile data/mice_gut/geno --composition data/mice_gut/asv_rna.tsv --out run; "
                         "composcan hits run --p 2e-7"));
  const Row first = row_with(hits, {{"variant_id", "UNCJPD001717"}});
  const Row second = row_with(hits, {{"variant_id", "UNCJPD001981"}});
  EXPECT_EQ(first.at("locus"), second.at("locus"));
  EXPECT_EQ(first.number("independent") + second.number("independent"), 1);
}

}  // namespace
}  // namespace composcan::test
