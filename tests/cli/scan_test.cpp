#include <cmath>

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using Scan = StudyTest;

TEST_F(Scan, HitsNameThePlantedVariantsAndTheirKinds) {
  simulate("--variants 2000 --format bgen");
  succeed(job("--bgen genotypes.bgen"));
  const std::vector<Row> hits = parse_rows(succeed("composcan hits run --p 5e-8 --permute 2"));
  for (const Row& planted : parse_rows(read_file(path("truth.tsv")))) {
    const auto hit = std::ranges::find_if(hits, [&](const Row& row) {
      return row.at("chromosome") == planted.at("chromosome") &&
             std::abs(row.number("base_pair_location") - planted.number("base_pair_location")) < 1e5;
    });
    ASSERT_NE(hit, hits.end()) << planted.at("variant_id");
    EXPECT_EQ(hit->at("kind"), planted.at("kind"));
    if (planted.at("kind") == "shift") {
      EXPECT_THAT(hit->at("cell_types_up"), HasSubstr("Macrophages"));
      EXPECT_EQ(hit->at("lineage"), planted.at("moves") == "Myeloid" ? "Lymphoid" : planted.at("moves"));  // its mirror
    }
  }
  EXPECT_LT(hits.at(0).number("permutation_p"), 1e-7);
  EXPECT_TRUE(std::isnan(hits.at(2).number("permutation_p")));
  succeed("sed -i '2s/\\t[0-9.]*/\\t99/' covariates.tsv");
  EXPECT_THAT(fail("composcan hits run"), HasSubstr("have changed since"));
}

TEST_F(Scan, NewColumnsFollowTheOlderOnes) {
  simulate();
  const std::string table = scan(kTables + std::string("--interaction sex --effects"));
  EXPECT_THAT(table,
              HasSubstr("\tp_value\tneg_log_10_p_value\tdistance_z\tdistance_p\tkernel_r2\tkernel_p\tinteraction_p\t"
                        "spread_beta\tspread_se\tspread_p\tprofile_p\tlineage_p\tlineage\teffect.B_cells_naive\t"));
  // Myeloid mirrors Lymphoid and is not tested, but it has its effect.
  const Row row = parse_rows(table).at(0);
  EXPECT_NEAR(row.number("effect.Myeloid"), -row.number("effect.Lymphoid"), 1e-5);
  EXPECT_NE(row.at("effect.Monocytes"), row.at("effect.Monocytes_lineage"));
  const Row ssf = parse_rows(succeed("composcan merge fresh --gwas-ssf NK --out -")).at(0);
  EXPECT_EQ(ssf.at("beta") + ssf.at("standard_error") + ssf.at("p_value"),
            row.at("effect.NK") + row.at("effect_se.NK") + row.at("effect_p.NK"));
}

TEST_F(Scan, LineagesWithoutALabelAreNamedByTheirTypes) {
  simulate();
  write("tree.nwk",
        "[&R](('B cells naive':1,'Plasma cells':1)0.97:1,(('T cells CD8':1):1,'Macrophages M0':1):1,'Macrophages "
        "M1':1);");
  const std::string table = scan(
      "--composition composition.tsv --tree tree.nwk --effects --cell-types "
      "'B cells naive,Plasma cells,T cells CD8,Macrophages M0,Macrophages M1'");
  EXPECT_EQ(parse_rows(table).at(0).size(), 23 + 3 * 7);
  EXPECT_THAT(table, HasSubstr("\teffect.B_cells_naive..Plasma_cells\t"));
}

TEST_F(Scan, HitsPermuteTheColumnThatIsAskedFor) {
  simulate("--samples 120 --variants 600 --format bgen");
  succeed(job("--bgen genotypes.bgen --covar-name age --interaction age --effects"));
  for (const std::string column : {"spread_p", "lineage_p", "profile_p", "interaction_p", "effect_p.NK"}) {
    const std::vector<Row> hits = parse_rows(succeed("composcan hits run --p 0.02 --permute 0 --column " + column));
    const auto modest = std::ranges::find_if(hits, [&](const Row& hit) { return hit.number(column) > 1e-3; });
    ASSERT_NE(modest, hits.end()) << column;
    succeed(
        "echo " + modest->at("variant_id") + " >one.txt\n" +
        job("--bgen genotypes.bgen --covar-name age --interaction age --effects --extract one.txt --overwrite", "one"));
    const Row hit = parse_rows(succeed("composcan hits one --p 1 --column " + column)).at(0);
    EXPECT_EQ(hit.at("test"), column);
    // The interaction test rejects about two thirds as often as its level allows.
    EXPECT_NEAR(std::log(hit.number("permutation_p") / hit.number(column)), column == "interaction_p" ? -0.4 : 0, 0.7)
        << column;
  }
}

TEST_F(Scan, NineDistancesMakeFiveTestsInOnePass) {
  simulate();
  const std::vector<Row> nine = parse_rows(scan(kTables + std::string("--metric nine --tests distance,kernel")));
  const std::vector<Row> one = parse_rows(scan(kTables + std::string("--metric euclidean+knn:40:0.5")));
  ASSERT_EQ(nine.at(0).size(), 11 + 9 * 4);
  for (std::size_t i = 0; i < nine.size(); ++i) {
    EXPECT_NEAR(nine[i].number("kernel_p.euclidean+knn:40:0.5") / one[i].number("kernel_p"), 1, 1e-4);
    double t = 0;
    for (const char* metric : {"correlation", "gunifrac", "gunifrac+knn:40:0.2", "euclidean", "euclidean+knn:40:0.2"}) {
      for (const std::string test : {"distance_p.", "kernel_p."})
        t += std::tan(M_PI * (0.5 - std::min(nine[i].number(test + metric), 0.999))) / 10;
    }
    EXPECT_NEAR(std::atan(t) / M_PI, 0.5 - nine[i].number("p_value"), 1e-3);
  }
}

TEST_F(Scan, AWrittenMatrixGivesTheCompositionsResults) {
  simulate();
  succeed("composcan distance --composition composition.tsv --tree lm22 --out unifrac.tsv");
  expect_same_p(scan("--distance unifrac.tsv --covar covariates.tsv"), scan(kTables), 1e-4,
                {"distance_p", "kernel_p", "spread_p"});
  succeed("composcan distance --composition composition.tsv | gzip >clr.tsv.gz");
  EXPECT_THAT(
      scan("--distance tree=unifrac.tsv clr.tsv.gz"),
      ::testing::AllOf(HasSubstr("kernel_p.tree\tdistance_z.clr\t"), HasSubstr("spread_p.clr\tprofile_p\thwe_p\n")));
  EXPECT_THAT(fail("composcan gwas --vcf genotypes.vcf.gz --distance unifrac.tsv --tests lineages --out run"),
              HasSubstr("--tests lineages needs proportions"));
}

TEST_F(Scan, CellTypeEffectsAgreeWithPlink2) {
  simulate("--samples 80 --variants 300 --format bed");
  succeed(R"sh(awk -F '\t' 'NR == 1 { print "IID y" } NR > 1 { s = 0; for (i = 2; i <= NF; i++) s += $i
                                     printf "%s %.10g\n", $1, log(($16 / s + 1e-4) / ($15 / s + 1e-4)) }' composition.tsv >y.txt
             sed 's/female/2/; s/male/1/' covariates.tsv >numbers.tsv
             plink2 --bfile genotypes --pheno y.txt --covar numbers.tsv --covar-variance-standardize --maf 0.05 --mac 10 \
                    --glm hide-covar omit-ref --out p)sh");
  const std::vector<Row> expected = parse_rows(read_file(path("p.y.glm.linear")));
  const std::vector<Row> rows =
      parse_rows(scan("--bfile genotypes --tests cell-types --reference-type 'Macrophages M0'" + std::string(kTables)));
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_NEAR(rows[i].number("beta.Macrophages_M1"), expected[i].number("BETA"), 2e-5);
    EXPECT_NEAR(rows[i].number("se.Macrophages_M1") / expected[i].number("SE"), 1, 2e-5);
    const double ratio = rows[i].number("p.Macrophages_M1") / expected[i].number("P");
    EXPECT_NEAR(expected[i].number("P") < 0.01 ? std::min(ratio, 1.0) : ratio, 1, 5e-5);  // the guards may raise it
  }
  const std::string ssf = succeed("composcan merge fresh --gwas-ssf 'Macrophages M1' --out m1.tsv; cat m1.tsv");
  EXPECT_TRUE(
      ssf.starts_with("chromosome\tbase_pair_location\teffect_allele\tother_allele\tbeta\tstandard_error\teffect_"
                      "allele_frequency\tp_value\t"));
  EXPECT_EQ(parse_rows(ssf).at(3).at("beta"), rows[3].at("beta.Macrophages_M1"));
  EXPECT_THAT(read_file(path("m1.tsv-meta.yaml")), HasSubstr(succeed("md5sum m1.tsv").substr(0, 32)));
}

TEST_F(Scan, ConditioningEqualsTheDosageAsACovariate) {
  simulate();
  const Row first = parse_rows(scan(kTables)).at(0);
  succeed("(echo g; bcftools query -i 'ID==\"" + first.at("variant_id") +
          R"("' -f '[%DS\n]' genotypes.vcf.gz) | paste covariates.tsv - >with_g.tsv)");
  const std::string expected = scan("--composition composition.tsv --tree lm22 --covar with_g.tsv");
  EXPECT_THAT(expected, Not(HasSubstr("\t" + first.at("variant_id") + "\t")));
  expect_same_p(scan(kTables + ("--condition " + first.at("variant_id"))), expected, 1e-3);
  expect_same_p(scan(kTables + ("--condition chr1:" + first.at("base_pair_location"))), expected, 1e-3);
  EXPECT_THAT(fail(job("--condition rs0")), HasSubstr("0 variants have this name"));
}

TEST_F(Scan, InteractionSeesAnEffectThatDependsOnTheCovariate) {
  simulate("--samples 200 --variants 100 --signals 1");
  const std::string planted = parse_rows(read_file(path("truth.tsv"))).at(0).at("variant_id");
  // The interaction test weighs the genotype by group, so with the second group's alleles swapped it finds the planted
  // shift, and the main test does not.
  succeed(R"(gzip -dc genotypes.vcf.gz | awk -v OFS='\t' '!/^#/ { $9 = "DS"
               for (i = 10; i <= NF; i++) { split($i, f, ":"); $i = i < 110 ? f[4] : 2 - f[4] } } 1' >swapped.vcf
             awk 'NR == 1 { print "IID group" } NR > 1 { print $1, (NR <= 101 ? "a" : "b") }' composition.tsv >groups.txt)");
  const std::vector<Row> rows = parse_rows(
      scan("--vcf swapped.vcf --composition composition.tsv --tree lm22 --covar groups.txt --interaction group"));
  const auto row = std::ranges::find(rows, planted, [](const Row& r) { return r.at("variant_id"); });
  ASSERT_NE(row, rows.end());
  EXPECT_LT(row->number("interaction_p"), 1e-8);
  EXPECT_GT(row->number("kernel_p"), 1e-3);
  EXPECT_THAT(fail(job("--interaction height")), HasSubstr("no such column"));
  EXPECT_THAT(fail(job("--interaction age --method microbiomegwas")), HasSubstr("0 and 1"));
}

TEST_F(Scan, FiltersCountWhatTheySkip) {
  simulate("--samples 60 --variants 400 --missing-rate 0.05");
  const std::vector<Row> all = parse_rows(scan(kTables + std::string("--maf 0 --mac 0 --max-missing 1")));
  const auto passes = [](const Row& row) {
    return std::abs(row.number("effect_allele_frequency") - 0.5) <= 0.3 && row.number("n") >= 57 &&
           row.number("info") >= 0.93;
  };
  EXPECT_EQ(parse_rows(scan(kTables + std::string("--maf 0.2 --max-missing 0.05 --min-info 0.93"))).size(),
            std::ranges::count_if(all, passes));
  EXPECT_THAT(succeed("cat fresh/shards/*.json"),
              ::testing::AllOf(HasSubstr("low_maf"), HasSubstr("too_many_missing"), HasSubstr("low_info")));

  write("some.txt", all[0].at("variant_id") + "\r\n" + all[1].at("variant_id") + "\r\n");
  write("other.txt", all[1].at("variant_id"));
  write("keep.txt", succeed("cut -f1 covariates.tsv | head -51"));
  write("remove.txt", "0 S00001\n");
  const std::vector<Row> few =
      parse_rows(scan(kTables + std::string("--maf 0 --mac 0 --max-missing 1 --extract some.txt --exclude other.txt "
                                            "--keep keep.txt --remove remove.txt")));
  ASSERT_EQ(few.size(), 1);
  EXPECT_THAT(read_file(path("fresh/run.json")), HasSubstr("49 samples analysed"));
}

TEST_F(Scan, BadInputLeavesNothingThatLooksFinished) {
  simulate();
  EXPECT_THAT(fail(job("--maf 0.5 --mac 1000")),
              ::testing::AllOf(HasSubstr("0 variants tested"), HasSubstr("low_maf")));
  EXPECT_THAT(fail(job("--chr 23")), HasSubstr("no variant to test"));
  EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("no tested variant"));
  EXPECT_THAT(fail("head -c -28 genotypes.vcf.gz | " + job("--vcf -")), HasSubstr("truncated"));
  EXPECT_THAT(fail("composcan merge run --out all.tsv"), HasSubstr("no tested variant"));
  EXPECT_FALSE(std::filesystem::exists(path("all.tsv")));
  EXPECT_THAT(fail("sed -i 's/^S/T/' composition.tsv; " + job("")),
              ::testing::AllOf(HasSubstr("0 samples matched"), HasSubstr("T00001"), HasSubstr("S00001")));
}

TEST_F(Scan, NamesThatLookLikeUrlsAreLocalFiles) {
  simulate();
  EXPECT_THAT(fail(job("--vcf data:,x")), HasSubstr("No such file"));
  succeed("mkdir file: && cp genotypes.vcf.gz* file:/");
  EXPECT_EQ(scan(kTables + std::string("--vcf file:/genotypes.vcf.gz --chr 2")),
            scan(kTables + std::string("--chr chr02")));
}

class XChromosome : public StudyTest {
 protected:
  XChromosome() {
    simulate("--samples 80 --variants 60 --rare-share 0");
    // The first 40 samples are male, and keep their first haplotype.
    succeed(R"(make_x() {
                 gzip -dc genotypes.vcf.gz | awk -v OFS='\t' -v chr=$1 -v form=$2 '/^#/ { print; next } {
                   $1 = chr; $2 = 5000000 + NR; $9 = form == "shown" ? "GT:DS" : "DS"
                   for (i = 10; i <= NF; i++) {
                     split($i, f, /[:,]/); male = i < 50; ds = !male ? f[7] : form == "doubled" ? 2 * f[2] : f[2]
                     $i = form != "shown" ? ds : (male ? substr(f[1], 1, 1) : f[1]) ":" ds }
                   print }'; }
               make_x chrX shown >shown.vcf; make_x X hidden >hidden.vcf; make_x 1 doubled >autosome.vcf
               awk 'NR == 1 { print "IID age sex" } NR > 1 { print $1, $2, (NR <= 41 ? "M" : "F") }' covariates.tsv >people.txt)");
    expected = scan("--vcf autosome.vcf --composition composition.tsv --covar people.txt");
  }

  std::string expected;
};

TEST_F(XChromosome, MalesAreDoubledAndSexIsAlwaysACovariate) {
  for (const std::string file : {"shown.vcf", "hidden.vcf"}) {
    expect_same_p(scan("--composition composition.tsv --covar people.txt --covar-name age --vcf " + file), expected,
                  1e-3);
  }
  EXPECT_EQ(parse_rows(merged("fresh")).at(0).at("chromosome"), "23");
}

TEST_F(XChromosome, SexComesFromThePloidyOrXIsSkipped) {
  succeed("cut -d ' ' -f 1,2 people.txt >age.txt");
  expect_same_p(scan("--composition composition.tsv --covar age.txt --vcf shown.vcf"), expected, 1e-3);
  EXPECT_THAT(fail("composcan gwas --composition composition.tsv --vcf hidden.vcf --out run"),
              ::testing::AllOf(HasSubstr("--sex"), HasSubstr("x_without_sex")));
}

TEST_F(Scan, AHitHasNoKindWhereNoTestCanTell) {
  simulate("--samples 200 --variants 400");
  EXPECT_EQ(parse_rows(succeed(job("--tests cell-types") + "composcan hits run --permute 0")).at(0).at("kind"), "NA");
}

}  // namespace
}  // namespace composcan::test
