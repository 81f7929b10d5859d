// Results must not depend on how the same study is presented.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class Invariance : public StudyTest {
 protected:
  Invariance() {
    simulate("--samples 70 --variants 500 --missing-rate 0.02");
    expected = scan(kTables);
  }

  std::string expected;
};

TEST_F(Invariance, SampleOrderChangesNoByte) {
  succeed(
      R"(for table in composition covariates; do (head -1 $table.tsv; tail -n +2 $table.tsv | sort -k 3) >turned; mv turned $table.tsv; done
             bcftools view -S <(cut -f1 covariates.tsv | tail -n +2 | tac) genotypes.vcf.gz >turned.vcf)");
  EXPECT_EQ(scan(kTables + std::string("--vcf turned.vcf")), expected);
}

TEST_F(Invariance, ContainersAndPipesChangeNoByte) {
  succeed(
      "bcftools view -Ob -o all.bcf genotypes.vcf.gz; gzip -dc genotypes.vcf.gz | sed 's/$/\\r/' | gzip "
      ">windows.vcf.gz");
  EXPECT_EQ(scan(kTables + std::string("--vcf all.bcf")), expected);
  EXPECT_EQ(scan(kTables + std::string("--vcf windows.vcf.gz")), expected);
  for (const std::string type : {"v", "z", "u", "b"}) {
    EXPECT_EQ(scan(fmt::format("{} --vcf - < <(bcftools view -O{} all.bcf)", kTables, type)), expected) << type;
  }
}

// The tolerances are each form's rounding of a dosage, as it shows in the smallest p-values here.
TEST_F(Invariance, FieldsAndFormatsAgreeToTheirRounding) {
  for (const std::string field : {"HDS", "GP"}) {
    succeed("bcftools annotate -x ^FORMAT/" + field + " genotypes.vcf.gz >one.vcf");
    expect_same_p(scan(kTables + std::string("--vcf one.vcf")), expected, 1e-4);
  }
  succeed("plink2 --vcf genotypes.vcf.gz dosage=DS --export bgen-1.3 --out wide");
  expect_same_p(scan(kTables + std::string("--bgen wide.bgen --sample wide.sample --ref-last")), expected, 2e-3);
  succeed(
      "bcftools annotate -x FORMAT,INFO genotypes.vcf.gz >calls.vcf; plink2 --vcf calls.vcf --make-bed --out calls");
  EXPECT_EQ(scan(kTables + std::string("--bfile calls")), scan(kTables + std::string("--vcf calls.vcf")));
}

TEST_F(Invariance, FlippedAllelesGiveTheSameP) {
  simulate("--samples 70 --variants 500 --missing-rate 0.02 --format bgen");
  expect_same_p(scan(kTables + std::string("--bgen genotypes.bgen --ref-last")),
                scan(kTables + std::string("--bgen genotypes.bgen")), 2e-4);
}

TEST_F(Invariance, UnitsOfCovariatesAndDistancesDoNotMatter) {
  succeed(
      R"(awk -v OFS='\t' -v CONVFMT=%.12g 'NR > 1 { $2 = 1e6 + $2 * 365.25; $4 *= -1e-9 } 1' covariates.tsv >days.tsv
             composcan distance --composition composition.tsv --tree lm22 |
               awk -v OFS='\t' -v CONVFMT=%.12g 'NR > 1 { for (i = 2; i <= NF; i++) $i *= 1e25 } 1' >huge.tsv)");
  expect_same_p(scan("--distance huge.tsv --covar days.tsv"), expected, 1e-4, {"distance_p", "kernel_p", "spread_p"});
}

TEST_F(Invariance, InstructionSetsAgreeToRounding) {
  for (const std::string set : {"portable", "avx2"}) {
    succeed("COMPOSCAN_SIMD=" + set + " " + job("", set));
    expect_same_p(merged(set), expected, 1e-4);
  }
}

}  // namespace
}  // namespace composcan::test
