// False positives of `survival scan` and `meta` on designs where the textbook tests fail.

#include <cmath>

#include "support/random.h"
#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class NullRates : public StudyTest {
 protected:
  // Independent variants, for each of which `n_draws` random people are made heterozygous, and `n_more` of the
  // minority.
  void write_genotypes(std::size_t n_samples, int n_variants, int n_draws, int n_more = 0) {
    std::string fam, bim, bed = "\x6c\x1b\x01";
    for (std::size_t i = 0; i < n_samples; ++i) fam += fmt::format("s{0} s{0} 0 0 0 -9\n", i);
    for (int v = 0; v < n_variants; ++v) {
      bim += fmt::format("{} v{} 0 {} A C\n", 1 + 10 * v / n_variants, v, 1 + v);
      std::vector<unsigned char> calls((n_samples + 3) / 4, 0xff);
      for (int draw = 0; draw < n_draws + n_more; ++draw) {
        const std::size_t i = draw < n_draws ? random.below(n_samples) : 5 * random.below(n_samples / 5);
        calls[i / 4] &= static_cast<unsigned char>(~(1U << 2 * (i % 4)));
      }
      bed.append(calls.begin(), calls.end());
    }
    write("g.fam", fam);
    write("g.bim", bim);
    write("g.bed", bed);
  }

  // The outcomes follow no covariate. The batches are a covariate.
  void write_outcomes(int n_samples, double end, int n_batches) {
    std::string table = "IID time event batch a b c\n";
    for (int i = 0; i < n_samples; ++i) {
      const double time = -std::log(random.uniform());
      table += fmt::format("s{} {} {:d} b{} {} {} {}\n", i, std::min(time, end), time < end, i % n_batches,
                           random.uniform(), random.uniform(), random.uniform());
    }
    write("people.txt", table);
  }

  // The share of a column's p-values below the level, as a multiple of the level.
  [[nodiscard]] double ratio(const std::string& column, double level) const {
    return std::stod(succeed(fmt::format(
               R"(awk -F '\t' 'NR == 1 {{ while ($++c != "{}" && c < 1000); next }} $c != "NA" {{ n++; low += $c < {} }} END {{ print low / n }}' rows.tsv)",
               column, level))) /
           level;
  }

  void scan_survival(const std::string& flags) const {
    succeed("composcan survival scan --bfile g --clinical people.txt --maf 0 --mac 0 --fit-p 0 --out scan " + flags +
            "; composcan merge scan --out rows.tsv");
  }

  // Cohorts of `size` people. One in five is in a minority, whose shares vary `spread` times as much.
  void scan_cohorts_and_pool(int n_cohorts, int size, double spread) {
    std::string table = "IID minority a b c d e f g h";
    for (int i = 0; i < n_cohorts * size; ++i) {
      table += fmt::format("\ns{} {:d}", i, i % 5 == 0);
      for (int type = 0; type < 8; ++type)
        table += fmt::format(" {}", std::exp((i % 5 == 0 ? spread : 1) * 0.3 * random.normal()));
    }
    write("people.txt", table + "\n");
    succeed(fmt::format(
        R"(cut -d ' ' -f 1,2 people.txt >covariates.txt; cut -d ' ' -f 1,3- people.txt >shares.txt
           for k in $(seq {0}); do awk -v k=$k 'int((NR - 1) / {1}) == k - 1 {{ print $2 }}' g.fam >keep
             composcan gwas --bfile g --keep keep --maf 0 --mac 3 --composition shares.txt --covar covariates.txt --kinship none --effects --out cohort$k
           done; composcan meta cohort* --out rows.tsv)",
        n_cohorts, size));
  }

  Random random{7};
};

// Each bound lies at least three standard errors from 1.
TEST_F(NullRates, TheCoxScanWithABatchOfManyLevels) {
  write_genotypes(300, 20'000, 120);
  write_outcomes(300, 0.5, 60);
  scan_survival("--covar-name batch");
  EXPECT_NEAR(ratio("p_value", 0.5), 1, 0.03);
  EXPECT_NEAR(ratio("p_value", 0.05), 1, 0.12);
  EXPECT_LT(ratio("p_value", 0.002), 1.5);
  EXPECT_THAT(read_file(path("scan/run.json")), HasSubstr(R"("mixed": false)"));
}

TEST_F(NullRates, TheCoxScanWithFewCarriers) {
  write_genotypes(200, 60'000, 6);
  write_outcomes(200, 3, 1);
  succeed(
      "cut -d ' ' -f 1,5- people.txt >shares.txt; composcan gwas --bfile g --maf 0 --mac 0 --range 1:1-9 --kinship "
      "none --composition shares.txt --out run");
  scan_survival("--kinship none --beyond run");
  EXPECT_LT(ratio("p_value", 0.05), 1.2);
  EXPECT_NEAR(ratio("p_value", 0.001), 1, 0.4);
  EXPECT_NEAR(ratio("beyond_composition_p", 0.001), 1, 0.4);
}

TEST_F(NullRates, HeterogeneityBetweenSmallCohorts) {
  write_genotypes(100, 20'000, 50);
  scan_cohorts_and_pool(4, 25, 1);
  for (const char* column : {"heterogeneity_p", "spread_heterogeneity_p"}) {
    EXPECT_NEAR(ratio(column, 0.05), 1, 0.25) << column;
    EXPECT_LT(ratio(column, 0.002), 1.5) << column;
  }
}

TEST_F(NullRates, MetaWithAMinorityThatVariesMoreAndHasMoreCarriers) {
  write_genotypes(600, 15'000, 60, 50);
  scan_cohorts_and_pool(4, 150, 2.5);
  for (const char* column : {"p_value", "distance_p", "kernel_p", "profile_p", "lineage_p", "heterogeneity_p"})
    EXPECT_LT(ratio(column, 0.003), 1.5) << column;
  EXPECT_GT(ratio("profile_p", 0.05), 0.6);
}

}  // namespace
}  // namespace composcan::test
