#include <cmath>

#include "support/random.h"
#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

// Admixed people, whose composition follows their ancestry in mean and in spread, and no variant.
class Ancestry : public StudyTest {
 protected:
  static constexpr int kN = 240;
  static constexpr int kVariants = 8000;
  static constexpr const char* kInputs = "--vcf g.vcf --composition cells.tsv ";

  Ancestry() {
    Random random(1);
    std::vector<double> shares;
    std::string cells = "IID\ta\tb\tc\td\te\n";
    std::string known = "IID\tshare\n";
    std::string vcf = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
    for (int i = 0; i < kN; ++i) {
      const double share = shares.emplace_back(std::pow(random.uniform(), 3));
      vcf += fmt::format("\tP{}", i);
      known += fmt::format("P{}\t{}\n", i, share);
      cells += fmt::format("P{}", i);
      for (int type = 0; type < 5; ++type)
        cells += fmt::format("\t{:.5f}", std::exp(share * (type - 2) / 2 + (0.2 + 0.5 * share) * random.normal()));
      cells += '\n';
    }
    for (int v = 0; v < kVariants; ++v) {
      vcf += fmt::format("\n{}\t{}\tv{}\tA\tG\t.\t.\t.\tGT", 1 + 10 * v / kVariants, 1000 * (v + 1), v);
      const double first = 0.05 + 0.6 * random.uniform();
      const double second = 0.05 + 0.6 * random.uniform();
      for (const double share : shares) {
        const auto allele = [&] { return random.uniform() < first + share * (second - first) ? '1' : '0'; };
        vcf += {'\t', allele(), '/', allele()};
      }
    }
    write("g.vcf", vcf + '\n');
    write("cells.tsv", cells);
    write("known.tsv", known);
  }

  // 80 are expected.
  [[nodiscard]] std::ptrdiff_t below_one_percent(const std::string& column) const {
    return std::ranges::count_if(parse_rows(merged()), [&](const Row& row) { return row.number(column) < 0.01; });
  }
  [[nodiscard]] std::string log_of(const std::string& flags) const {
    return succeed(fmt::format("composcan gwas {}{} --out run 2>&1", kInputs, flags));
  }
};

TEST_F(Ancestry, JoinsTheCovariatesByDefault) {
  EXPECT_THAT(log_of(""), HasSubstr("ancestry among the covariates: 1."));
  for (const char* column : {"p_value", "spread_p", "distance_p", "profile_p"})
    EXPECT_LT(below_one_percent(column), 115) << column;
  EXPECT_FALSE(parse_rows(succeed("composcan hits run --p 1e-3 --permute 0")).empty());

  const std::string whole = merged();
  succeed(fmt::format("for k in 1 2; do composcan gwas {} --shard $k/2 --threads $k --cache private --out parts; done",
                      kInputs));
  EXPECT_EQ(merged("parts"), whole);

  EXPECT_THAT(log_of("--kinship none --overwrite"), Not(HasSubstr("ancestry")));
  EXPECT_GT(below_one_percent("p_value"), 400);
}

TEST_F(Ancestry, IsNotAddedAgainWhereTheCovariatesHaveIt) {
  EXPECT_THAT(log_of("--covar known.tsv"), Not(HasSubstr("ancestry")));
  EXPECT_THAT(log_of("--pcs 2 --overwrite"), Not(HasSubstr("ancestry")));
}

}  // namespace
}  // namespace composcan::test
