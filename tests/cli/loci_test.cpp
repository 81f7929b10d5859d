// What follows a hit: signals, credible sets, effects, genes, hazard ratios and the figure of a locus.

#include <cmath>

#include "support/random.h"
#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

// 500 people and 60 variants. v20 doubles the cell type A, and v26 halves C. v21 is a proxy of v20.
class Loci : public StudyTest {
 protected:
  static constexpr int kSamples = 500;

  Loci() {
    Random random(1);
    std::vector<std::vector<int>> g(60, std::vector<int>(kSamples));
    std::string vcf = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
    for (int i = 0; i < kSamples; ++i) vcf += fmt::format("\ts{}", i);
    for (int v = 0; v < std::ssize(g); ++v) {
      vcf += fmt::format("\n3\t{}\tv{}\tA\tG\t.\t.\t.\tGT", 1'000'000 + 10'000 * v, v);
      for (int i = 0; i < kSamples; ++i) {
        g[v][i] = v == 21 && random.uniform() < 0.6 ? g[20][i] : static_cast<int>(random.below(2) + random.below(2));
        if (v == 40) g[v][i] = i < 2 ? 2 : i < 100 ? 1 : 0;
        vcf += std::array{"\t0/0", "\t0/1", "\t1/1"}[g[v][i]];
      }
    }
    std::string shares = "IID\tA\tB\tC\tD\n";
    std::string clinical = "IID\ttime\tevent\n";
    for (int i = 0; i < kSamples; ++i) {
      const auto count = [&](double fold) { return std::lround(1000 * fold * std::exp(0.4 * random.normal())); };
      shares += fmt::format("s{}\t{}\t{}\t{}\t{}\n", i, count(std::exp2(g[20][i])), count(9),
                            count(std::exp2(-g[26][i])), count(9));
      clinical += fmt::format("s{}\t{}\t1\n", i, -std::log(random.uniform()) / std::pow(1.5, g[20][i]));
    }
    write("g.vcf", vcf + '\n');
    write("shares.tsv", shares);
    write("clinical.tsv", clinical);
    write("genes.gtf",
          "chr3\t.\tgene\t1190000\t1195000\t.\t+\t.\tgene_name "
          "\"<b>NEAR\";\nchr3\t.\tgene\t1290000\t1295000\t.\t-\t.\tgene_name \"FAR\";\n");
    succeed(std::string(kScan) + "--effects --out run");
  }

  [[nodiscard]] std::vector<Row> table(const std::string& name) const { return parse_rows(read_file(path(name))); }

  static constexpr const char* kScan = "composcan gwas --vcf g.vcf --composition shares.tsv ";
};

TEST_F(Loci, TwoCausesAreTwoSignalsAndAProxyIsNone) {
  succeed("composcan hits run --permute 0 --genes genes.gtf --credible sets.tsv --out hits.tsv");
  std::vector<std::string> found;
  for (const Row& hit : table("hits.tsv"))
    found.push_back(fmt::format("{} {} {} {} {}", hit.at("variant_id"), hit.at("locus"), hit.at("independent"),
                                hit.at("credible_size"), hit.at("nearest_gene")));
  EXPECT_THAT(found, UnorderedElementsAre("v20 1 1 1 <b>NEAR", "v26 1 1 1 FAR", "v21 1 0 NA <b>NEAR"));
  EXPECT_GT(row_with(table("hits.tsv"), {{"variant_id", "v21"}}).number("conditional_p"), 1e-3);
  EXPECT_GT(row_with(table("sets.tsv"), {{"lead", "v26"}, {"variant_id", "v26"}}).number("posterior"), 0.99);

  const std::vector<Row> scanned =
      parse_rows(succeed(std::string(kScan) +
                         "--condition v20 --tests spread,lineages,profile --out given; composcan merge given --out -"));
  EXPECT_EQ(row_with(table("hits.tsv"), {{"variant_id", "v26"}}).at("conditional_p"),
            row_with(scanned, {{"variant_id", "v26"}}).at("p_value"));
}

TEST_F(Loci, VariantsInPerfectLdShareACredibleSet) {
  succeed(
      R"(awk -v OFS='\t' '{ print } $3 == "v26" { for (k = 1; k < 3; k++) { ++$2; $3 = "copy" k; print } }' g.vcf >copies.vcf
             composcan gwas --vcf copies.vcf --composition shares.tsv --out copies
             composcan hits copies --permute 0 --credible sets.tsv --out hits.tsv)");
  EXPECT_EQ(row_with(table("hits.tsv"), {{"variant_id", "v26"}}).at("credible_size"), "3");
  for (const char* member : {"v26", "copy1", "copy2"})
    EXPECT_NEAR(row_with(table("sets.tsv"), {{"lead", "v26"}, {"variant_id", member}}).number("posterior"), 1.0 / 3,
                1e-3);
}

TEST_F(Loci, ASignalInsideAClumpGetsItsOwnRow) {
  const std::vector<Row> hits = parse_rows(succeed("composcan hits run --permute 0 --clump-r2 0"));
  ASSERT_EQ(hits.size(), 2);
  EXPECT_EQ(hits[0].at("clump_size"), "3");
  EXPECT_EQ(hits[1].at("clump_size"), "0");
  for (const auto& [column, value] : row_with(parse_rows(merged()), {{"variant_id", hits[1].at("variant_id")}}))
    EXPECT_EQ(hits[1].at(column), value);
}

TEST_F(Loci, EffectsAreThePlantedOnes) {
  succeed("composcan hits run --permute 0 --clinical clinical.tsv --effects effects.tsv --out hits.tsv");
  for (const auto& [variant, type, fold] : {std::tuple("v20", "A", 2.0), std::tuple("v26", "C", 0.5)}) {
    const Row effect = row_with(table("effects.tsv"), {{"variant_id", variant}, {"lineage", type}});
    const double se = std::log(effect.number("fold_change_high") / effect.number("fold_change_low")) / (2 * 1.96);
    EXPECT_NEAR(se, 0.033, 0.01);  // the log-odds have a standard deviation of 0.5, and the dosages of 0.7
    EXPECT_NEAR(std::log(effect.number("fold_change")), std::log(fold), 3 * se);
    EXPECT_NEAR(effect.number("mean_share_1") / effect.number("mean_share_0"), fold, 0.15 * fold);
  }
  const Row hit = row_with(table("hits.tsv"), {{"variant_id", "v20"}});
  EXPECT_LT(hit.number("hazard_ratio_low"), 1.5);
  EXPECT_GT(hit.number("hazard_ratio_high"), 1.5);
  EXPECT_LT(hit.number("survival_p"), 1e-5);
}

TEST_F(Loci, TwoHomozygotesHaveNoMeanOfTheirOwn) {
  succeed(std::string(kScan) +
          "--range 3:1400000-1400000 --out rare; composcan hits rare --p 1 --permute 0 --effects effects.tsv");
  const Row effect = table("effects.tsv").at(0);
  EXPECT_THAT((std::array{effect.at("n_0"), effect.at("n_1"), effect.at("n_2"), effect.at("mean_share_2")}),
              ElementsAre("400", "100", "0", "NA"));
}

TEST_F(Loci, TheTableForColocHasTheScansEffects) {
  succeed(
      "composcan locus run --variant 3:1200000 --genes genes.gtf --out locus.svg --table locus.tsv; grep -q '<svg' "
      "locus.svg");
  const std::vector<Row> scanned = parse_rows(merged());
  const std::vector<Row> rows = table("locus.tsv");
  ASSERT_EQ(rows.size(), scanned.size());
  for (std::size_t v = 0; v < rows.size(); ++v) {
    EXPECT_NEAR(rows[v].number("beta"), scanned[v].number("effect.A"), 1e-5);
    EXPECT_NEAR(rows[v].number("standard_error"), scanned[v].number("effect_se.A"), 1e-5);
  }
  EXPECT_NEAR(rows[21].number("r_with_lead"), 0.6, 0.1);
  EXPECT_EQ(parse_rows(succeed("composcan locus run --variant v3 --lineage d --table -")).at(0).at("lineage"), "D");
  EXPECT_THAT(fail("composcan locus run --variant v99 --out l.png"), HasSubstr("no tested variant is named 'v99'"));
  EXPECT_THAT(fail("composcan locus run --variant v3 --lineage E --table -"), HasSubstr("Choose among 'A'"));
}

TEST_F(Loci, TheReportHasASectionForTheLocusAndNamesNobody) {
  const std::string page =
      succeed("composcan report run --permute 0 --genes genes.gtf --clinical clinical.tsv --out -");
  EXPECT_THAT(page, AllOf(HasSubstr("<h3>Locus 1: 3:1,2"), HasSubstr("with 2 independent signals"),
                          HasSubstr("Hazard ratio (95% interval)"), HasSubstr("Genes were taken from genes.gtf"),
                          Not(HasSubstr("<b>")), Not(HasSubstr(">s12")), Not(HasSubstr(path("").string()))));
}

TEST_F(Loci, DistantCopiesOfASignalAreOneLocus) {
  succeed(
      R"((cat g.vcf; awk -v OFS='\t' '$3 == "v20" { $2 = 81000000; $3 = "far"; print; $1 = 4; $3 = "further"; print }' g.vcf) >h.vcf)");
  std::vector<std::string> found;
  for (const Row& hit :
       parse_rows(succeed("composcan gwas --vcf h.vcf --composition shares.tsv --out h; composcan hits h --permute 0")))
    found.push_back(fmt::format("{} {} {}", hit.at("variant_id"), hit.at("locus"), hit.at("independent")));
  EXPECT_THAT(found, ::testing::IsSupersetOf({"v20 1 1", "v26 1 1", "far 1 0", "further 1 0"}));
}

// The published interaction counts the minor allele, so a p-value that was computed again could differ from the scan's.
TEST_F(Loci, CredibleSetsRestOnTheScansOwnPValues) {
  succeed(
      R"(awk 'NR == 1 { print "IID\te" } NR > 1 { print $1 "\t" NR % 2 }' shares.tsv >e.tsv; seq -f v%g 0 19 >null.txt; )" +
      std::string(kScan) +
      "--covar e.tsv --interaction e --method microbiomegwas --extract null.txt --out published; composcan "
      "hits published --column interaction_p --p 0.5 --permute 0 --credible sets.tsv");
  const std::vector<Row> scanned = parse_rows(merged("published"));
  const auto over_bayes_factor = [&](const Row& member) {
    const double p =
        std::min(row_with(scanned, {{"variant_id", member.at("variant_id")}}).number("interaction_p"), std::exp(-1));
    return member.number("posterior") * -p * std::log(p);
  };
  const std::vector<Row> set = table("sets.tsv");
  ASSERT_GT(set.size(), 5);
  for (const Row& member : set)
    EXPECT_NEAR(over_bayes_factor(member) / over_bayes_factor(set[0]), 1, 1e-4);  // six digits
}

}  // namespace
}  // namespace composcan::test
