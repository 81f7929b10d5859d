#include <algorithm>
#include <cmath>

#include "support/random.h"
#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class HardyWeinberg : public StudyTest {
 protected:
  static constexpr int kSamples = 150;
  static constexpr int kVariants = 1200;

  HardyWeinberg() { simulate(fmt::format("--samples {} --variants 100", kSamples)); }

  // own.vcf, with dosage(variant, sample) on four autosomes, and after them `paralog` and `on_x`, where all are 1.
  void write_genotypes(const std::function<double(int, int)>& dosage) const {
    std::string text = "##fileformat=VCFv4.2\n##FORMAT=<ID=DS,Number=A,Type=Float,Description=\"\">\n" +
                       succeed("gzip -dc genotypes.vcf.gz | grep '^#CHROM'");
    for (int v = 0; v < kVariants + 2; ++v) {
      text += v < kVariants    ? fmt::format("{}\t{}\t.", 1 + 4 * v / kVariants, v + 1)
              : v == kVariants ? "5\t1\tparalog"
                               : "X\t1\ton_x";
      text += "\tA\tG\t.\t.\t.\tDS";
      for (int i = 0; i < kSamples; ++i) text += fmt::format("\t{:.3g}", v < kVariants ? dosage(v, i) : i < 4 ? 0 : 1);
      text += '\n';
    }
    write("own.vcf", text);
  }

  [[nodiscard]] std::vector<Row> rows(const std::string& flags = "") const {
    return parse_rows(scan(kTables + ("--vcf own.vcf --tests spread " + flags)));
  }
  [[nodiscard]] double allele(double frequency) { return random.uniform() < frequency ? 1 : 0; }

  Random random{1};
};

TEST_F(HardyWeinberg, AnExcessOfHeterozygotesIsFilteredOnTheAutosomes) {
  write_genotypes([&](int, int) { return allele(0.4) + allele(0.4); });
  EXPECT_THAT(shell(job("--vcf own.vcf")).err, HasSubstr("1 low_hwe_p"));
  const std::vector<Row> all = rows("--hwe 0");
  ASSERT_EQ(all.size(), kVariants + 2);
  // 146 of one allele and 154 of the other would give 146 x 154 / 299 heterozygotes.
  const double z = (146 / (146.0 * 154 / 299) - 1.1) * std::sqrt(150);
  EXPECT_NEAR(all[kVariants].number("hwe_p") / (std::erfc(z / std::sqrt(2)) / 2), 1, 1e-5);
  EXPECT_EQ(all.back().at("hwe_p"), "NA");
  EXPECT_EQ(rows("--hwe 0.2").size(),
            std::ranges::count_if(all, [](const Row& row) { return !(row.number("hwe_p") < 0.2); }));
  // Without a panel, the cohort might be a cross.
  EXPECT_EQ(rows("--kinship none"), all);
  EXPECT_EQ(rows("--kinship none --hwe 1e-10"),
            parse_rows(scan(kTables + std::string("--vcf own.vcf --tests spread"))));
}

TEST_F(HardyWeinberg, CrossesInbredLinesStructureAndPoorImputationLoseNoVariant) {
  const std::map<std::string, std::function<double(int, int)>> cohorts{
      {"F1", [&](int v, int i) { return v % 3 == 0 ? std::min(i, 1) : allele(0.5); }},
      {"backcross", [&](int, int) { return allele(0.5); }},
      {"inbred", [&](int, int) { return 2 * allele(0.3); }},
      {"two populations",
       [&](int v, int i) { return v == 0 ? 2 * (i % 2) : allele(0.2 + 0.4 * (i % 2)) + allele(0.4); }},
      {"imputed", [&](int v, int) { return v == 0 ? 0.7 + 0.6 * random.uniform() : allele(0.4) + allele(0.4); }}};
  for (const auto& [name, dosage] : cohorts) {
    write_genotypes(dosage);
    const std::vector<Row> own = rows();
    EXPECT_EQ(std::ranges::count_if(
                  own, [](const Row& row) { return row.number("chromosome") < 5 && row.number("hwe_p") > 1e-4; }),
              kVariants)
        << name;
  }
}

TEST_F(HardyWeinberg, TheColumnIsLastAndNoTestsPValue) {
  const std::string table = scan(kTables);
  EXPECT_THAT(table, HasSubstr("\tlineage\thwe_p\n"));
  write("table.tsv", table);
  for (const std::string results : {"fresh", "table.tsv"})
    EXPECT_THAT(fail("composcan plot --qq q.png --column hwe_p " + results), HasSubstr("no column of p-values"));
}

}  // namespace
}  // namespace composcan::test
