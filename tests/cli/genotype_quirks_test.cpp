// Genotype files whose samples, ploidy or names could be misread.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using GenotypeQuirks = StudyTest;

TEST_F(GenotypeQuirks, SampleFileMayRenameButNotReorder) {
  simulate("--samples 30 --variants 60 --format bgen");
  const std::string flags = kTables + std::string("--bgen genotypes.bgen ");
  const auto sample_file = [](const std::string& filter) {
    return fmt::format(
        "(echo ID_1 ID_2; echo 0 0; tail -n +2 covariates.tsv | cut -f 1 | {} | sed 's/$/ NA/') >s.sample\n", filter);
  };
  succeed(sample_file("cat"));
  EXPECT_EQ(scan(flags + "--sample s.sample"), scan(flags));
  EXPECT_THAT(fail(sample_file("sed '4 { h; d }; 5G'") + job("--bgen genotypes.bgen --sample s.sample")),
              HasSubstr("sample 4 is 'S00005' here and 'S00004' there"));
}

TEST_F(GenotypeQuirks, BimWithoutMapDistancesAndIdsThatLookLikePositions) {
  simulate("--samples 30 --variants 60 --format bed");
  const std::string flags = kTables + std::string("--bfile genotypes --maf 0 --mac 0 --condition ");
  succeed(R"(awk '{ $2 = "snp" NR } 1' genotypes.bim >b; mv b genotypes.bim)");
  const std::string expected = scan(flags + "snp7");
  succeed(R"(awk '{ print $1, "snp_" NR, $4, $5, $6 }' genotypes.bim >b; mv b genotypes.bim)");
  expect_same_p(scan(flags + "snp_7"), expected, 0);
}

// Chromosome 1 becomes X, and each male's dosage a haploid one. `male` and `female` are awk expressions for a call
// with the dosage d.
class DosagesOnX : public StudyTest {
 protected:
  DosagesOnX() { simulate("--samples 80 --variants 400"); }

  std::string rows(const std::string& format, const std::string& male, const std::string& female,
                   const std::string& flags = "") {
    succeed(fmt::format(
        R"(gzip -dc genotypes.vcf.gz | awk -v OFS='\t' 'NR == FNR {{ sex[FNR + 8] = $3; next }} /^#/ {{ print; next }}
        $1 == 1 || $1 == "chr1" {{ $1 = "X"; $2 = 5000000 + FNR; $3 = "x" ++n; $8 = "."; $9 = "{}"
          for (i = 10; i <= NF; i++) {{ d = (i * i * (n + 2) + 3 * i) % 11 / 10; $i = sex[i] == "male" ? {} : {} }}
          print }}' covariates.tsv - >x.vcf)",
        format, male, female));
    return scan(kTables + ("--vcf x.vcf " + flags));
  }
};

TEST_F(DosagesOnX, MalesAreDoubledHoweverTheFileShowsThem) {
  const std::string female = R"("0/1:" 2 * d)";
  for (const char* flags : {"", "--condition x3"}) {
    const std::string expected = rows("GT:DS", R"("0/1:" 2 * d)", female, flags);
    EXPECT_EQ(rows("GT:DS", R"((i % 3 ? ".:" : "1:") d)", female, flags), expected);
    EXPECT_EQ(rows("DS", "d", "2 * d", flags), expected);
  }
}

TEST_F(DosagesOnX, QualityAllowsForTheMalesDoubledVariance) {
  const Row row = parse_rows(rows("GT:DS", R"("1:" d)", R"("0/1:" 2 * d)")).at(0);
  const std::string by_hand =
      succeed(R"(awk '$3 == "x1" { for (i = 10; i <= NF; i++) { split($i, f, ":"); males += f[1] == 1
      g = f[2] * (f[1] == 1 ? 2 : 1); s += g; q += g * g }
      n = NF - 9; p = s / n / 2; print (q / n - 4 * p * p) / (p * (1 - p) * (4 * males + 2 * (n - males)) / n) }' x.vcf)");
  EXPECT_NEAR(row.number("info"), std::stod(by_hand), 1e-5);
}

}  // namespace
}  // namespace composcan::test
