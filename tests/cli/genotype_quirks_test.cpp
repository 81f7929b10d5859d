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

TEST_F(GenotypeQuirks, ConditionAndExtractKnowEveryFormOfAName) {
  simulate("--samples 40 --variants 60");
  // The first record is an insertion with two IDs. It is there twice, after the deletion that mirrors it.
  succeed(
      R"(gzip -dc genotypes.vcf.gz | grep -v '^##contig' | awk -v OFS='\t' '/^#/ { print; next } { $1 = sprintf("NC_%06d.11", $1) }
             ++n == 1 { $2 = 100; $3 = "rs10;rs999"; $4 = "A"; $5 = "AT"; first = $0; next }
             n == 2 { $2 = 100; $3 = "rs11"; $4 = "AT"; $5 = "A"; print; print first; $0 = first } 1' >g.vcf)");
  const std::string flags = kTables + std::string("--vcf g.vcf --maf 0 --mac 0 ");
  const std::string expected = scan(flags + "--condition rs999");
  for (const char* name : {"chr1:100:A:AT", "NC_000001.11_100_at_att"}) {
    EXPECT_EQ(scan(flags + "--condition " + name), expected);
    write("list", name);
    const std::vector<Row> rows = parse_rows(scan(flags + "--extract list"));
    ASSERT_EQ(rows.size(), 1);
    EXPECT_EQ(rows[0].at("chromosome") + ' ' + rows[0].at("variant_id"), "1 rs10;rs999");
  }
  EXPECT_THAT(fail(job("--vcf g.vcf --condition 1:100")), HasSubstr("2 variants have this name"));
  EXPECT_THAT(fail("echo 1:101 >list; " + job("--vcf g.vcf --extract list")), HasSubstr("not_extracted"));
}

TEST_F(GenotypeQuirks, GwasSsfNamesAReferenceAlleleOnlyIfTheGenotypesDo) {
  simulate("--samples 40 --variants 60");
  succeed(R"(gzip -dc genotypes.vcf.gz | awk -v OFS='\t' '!/^#/ { $3 = "x;rs" NR; $4 = "a"; $5 = "g" } 1' >g.vcf
             plink2 --vcf g.vcf --make-pgen --sort-vars --out known; plink2 --pfile known --make-bed --out g; plink2 --bfile g --make-pgen --out guessed)");
  for (const auto& [genotypes, id] : {std::pair("--vcf g.vcf", "1_10001_A_G"),
                                      {"--pfile known", "1_10001_A_G"},
                                      {"--bfile g", "#NA"},
                                      {"--pfile guessed", "#NA"}}) {
    const Row row = parse_rows(succeed("rm -rf run; " + job(genotypes + std::string(" --maf 0 --mac 0 --effects")) +
                                       "composcan merge run --gwas-ssf NK --out -"))
                        .at(0);
    EXPECT_EQ(row.at("variant_id"), id) << genotypes;
    EXPECT_THAT(row.at("rsid"), ::testing::StartsWith("rs"));
  }
  // Chromosome 17 is 2 Mb longer in GRCh38.
  succeed("awk '$1 == 17 { $4 = 83000000 + NR } 1' g.bim >b; mv b g.bim\n" +
          job("--bfile g --maf 0 --mac 0 --effects --genome-build GRCh38", "claimed") +
          "sed -i s/GRCh38/GRCh37/ claimed/run.json");
  EXPECT_THAT(fail(job("--bfile g --maf 0 --mac 0 --genome-build GRCh37", "false")),
              HasSubstr("--genome-build GRCh38"));
  EXPECT_THAT(fail("composcan merge claimed --gwas-ssf NK --out -"), HasSubstr("--genome-build GRCh38"));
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
