#include <cmath>

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

class Families : public StudyTest {
 protected:
  Families() { simulate("--samples 120 --variants 3000 --related 1 --signals 1"); }

  // chr1.vcf.gz to chr6.vcf.gz
  void split_by_chromosome() const {
    succeed("for c in $(seq 6); do bcftools view -r $c -Oz -o chr$c.vcf.gz genotypes.vcf.gz; done");
  }
};

TEST_F(Families, TheDefaultIsTheMixedModelAndSaysSo) {
  EXPECT_THAT(shell(job("")).err, AllOf(HasSubstr("A mixed model was used, because"), HasSubstr("heritability")));
  EXPECT_THAT(read_file(path("run/run.json")),
              AllOf(HasSubstr("\"mixed\": true"), HasSubstr("\"Macrophages M1\": 0.")));
  EXPECT_EQ(merged(), scan(kTables + std::string("--kinship always")));
  EXPECT_NE(merged(), scan(kTables + std::string("--kinship none")));
  EXPECT_THAT(succeed("composcan report run --out -"),
              AllOf(HasSubstr("Relatives and inflation"), HasSubstr("Close pairs")));
  const Row hit = parse_rows(succeed("composcan hits run --p 1e-3")).at(0);
  EXPECT_EQ(hit.at("chromosome"), parse_rows(read_file(path("truth.tsv"))).at(0).at("chromosome"));
  EXPECT_EQ(hit.at("permutation_p"), "NA");
  EXPECT_THAT(hit.at("cell_types_up"), HasSubstr("Macrophages"));
  EXPECT_EQ(shell("find run -type f | xargs zstdcat -f | grep S000").status, 1);
}

TEST_F(Families, ThreadsShardsChromosomesAndFileOrderChangeNoByte) {
  const std::string flags =
      "--interaction sex --effects --pcs 2 --tests distance,kernel,spread,lineages,profile,cell-types --condition "
      "sim5 ";
  const std::string expected = scan(kTables + flags + "--threads 1");
  EXPECT_EQ(scan(kTables + flags + "--threads 3"), expected);
  succeed("for k in 1 2 3; do " + job(flags + "--shard $k/3 --cache private", "by_shard") + "done");
  EXPECT_EQ(merged("by_shard"), expected);
  succeed(job(flags + "--chr 1-9") + job(flags + "--chr 10-22"));
  EXPECT_EQ(merged(), expected);
}

TEST_F(Families, AnUnsortedFileIsScannedWithTheSameModel) {
  succeed("(bcftools view -h genotypes.vcf.gz; bcftools view -H genotypes.vcf.gz | sort -k 8) >mixed.vcf");
  expect_same_p(scan(kTables + std::string("--vcf mixed.vcf --kinship always")), scan(kTables), 2e-3);
}

TEST_F(Families, JobsForOneFileEachTakeTheirPanelFromAll) {
  split_by_chromosome();
  const std::string expected = scan(kTables + std::string("--vcf chr?.vcf.gz"));
  succeed("for c in $(seq 6); do " + job("--vcf chr$c.vcf.gz --kinship-from $(ls -r chr?.vcf.gz)") + "done");
  EXPECT_EQ(merged(), expected);
  succeed("composcan hits run --p 0.01");
  EXPECT_THAT(fail(job("--vcf chr1.vcf.gz --kinship-from chr[1-5].vcf.gz")),
              HasSubstr("the same files in --kinship-from"));
  EXPECT_THAT(fail(job("--vcf chr1.vcf.gz --kinship always", "other")), HasSubstr("with --kinship-from"));
  EXPECT_THAT(fail("composcan hits run --out chr2.vcf.gz"), HasSubstr("is an input"));
}

TEST_F(Families, ReadersRefuseAnInflatedScanThatWasNotChecked) {
  EXPECT_THAT(shell("cat genotypes.vcf.gz | " + job("--vcf -")).err, HasSubstr("taken to be unrelated"));
  for (const std::string command : {"merge run --out -", "hits run", "plot run --qq q.png", "report run --out -"})
    EXPECT_THAT(fail("composcan " + command), HasSubstr("--kinship-from"));
  succeed("cat genotypes.vcf.gz | " + job("--vcf - --kinship none --overwrite") + "composcan merge run --out -");
  succeed("cat genotypes.vcf.gz | " + job("--vcf - --kinship-from genotypes.vcf.gz --overwrite"));
  EXPECT_EQ(merged(), scan(kTables));
}

TEST_F(Families, AClusterDecidesOnceAndLeavesNoPanelBehind) {
  split_by_chromosome();
  write("split.toml",
        "vcf = 'chr{chr}.vcf.gz'\nexpect = '1-6'\ncomposition = 'composition.tsv'\ntree = 'lm22'\ncovar = "
        "'covariates.tsv'\nkinship = 'auto'\nout = 'run'\n");
  succeed("composcan run split.toml --prepare");
  EXPECT_EQ(succeed("stat -c %a .run.composcan-cache"), "700\n");
  for (int chromosome = 1; chromosome <= 6; ++chromosome) {
    EXPECT_THAT(shell(fmt::format("composcan run split.toml --chr {}", chromosome)).err,
                AllOf(HasSubstr("kinship-decision: from the cache"), HasSubstr("kinship-panel: from the cache")));
  }
  succeed("composcan run split.toml --finish; test ! -e .run.composcan-cache");
  EXPECT_EQ(merged(), scan(kTables + std::string("--vcf chr?.vcf.gz")));
}

TEST_F(Families, ThePublishedMethodStaysAsItIsAndSaysSo) {
  EXPECT_THAT(shell(job("--method microbiomegwas")).err, HasSubstr("These p-values are too small"));
  EXPECT_EQ(merged(), scan(kTables + std::string("--method microbiomegwas --kinship none")));
  EXPECT_THAT(fail(job("--method microbiomegwas --kinship always")), HasSubstr("has no mixed model"));
}

TEST_F(Families, XIsTestedUnderTheWholePanelWithSexAsACovariate) {
  // Each run chooses its alpha with its own covariates. In this study both choose the same.
  simulate("--samples 120 --variants 3000 --related 1 --signals 1 --seed 2");
  succeed(
      R"(gzip -dc genotypes.vcf.gz | awk -v OFS='\t' '/^##contig/ { next } $1 == 22 { $1 = "X"; print; $1 = "Y" } 1' >x.vcf)");
  const auto rows_of = [&](const std::string& chromosome, const std::string& covariates) {
    return scan(kTables + ("--vcf x.vcf --kinship always --chr " + chromosome + " --covar-name " + covariates));
  };
  expect_same_p(rows_of("X", "age"), rows_of("Y", "age,sex"), 2e-3);
}

TEST_F(Families, EveryFormOfAKinshipFileGivesTheSameRows) {
  succeed(R"(make() { plink2 --vcf genotypes.vcf.gz --maf 0.05 --out "$@"; }
             make bin --make-grm-bin; make list --make-grm-list; make triangle --make-rel; make square --make-rel square
             make doubles --make-rel bin; make floats --make-rel bin4 triangle
             awk '{ print $1 - 1, $2 - 1, $4 }' list.grm >sparse.grm.sp; cp list.grm.id sparse.grm.id; gzip list.grm)");
  const std::string expected = scan(kTables + std::string("--kinship bin"));
  for (const std::string file :
       {"bin.grm.bin", "list", "triangle.rel", "square", "doubles.rel.bin", "floats", "sparse.grm.sp"})
    expect_same_p(scan(kTables + ("--kinship " + file)), expected, 2e-3);
  succeed("composcan hits fresh --p 0.01");

  EXPECT_THAT(fail("sed -i '$d' square.rel; " + job("--kinship square")), HasSubstr("expected more lines"));
  EXPECT_THAT(fail("sed -i s/S00007/nobody/ bin.grm.id; " + job("--kinship bin")),
              HasSubstr("lacks 1 of the analysed samples"));
  EXPECT_THAT(fail("echo 0 extra >>bin.grm.id; sed -i s/nobody/S00007/ bin.grm.id; " + job("--kinship bin")),
              HasSubstr("are no matrix of the 121 samples"));
  EXPECT_THAT(fail(job("--kinship allways")), HasSubstr("not auto, always or none"));
}

TEST_F(Families, ATableOfPairsIsASparseMatrix) {
  succeed(R"(plink2 --vcf genotypes.vcf.gz --make-king-table --king-table-filter 0.15 --out king
             tail -n +2 covariates.tsv | cut -f1 >pairs.grm.id
             (seq 0 119 | awk '{ print $1, $1, 1 }'; awk 'NR > 1 { print substr($1, 2) - 1, substr($2, 2) - 1, 2 * $NF }' king.kin0) >pairs.grm.sp)");
  expect_same_p(scan(kTables + std::string("--kinship king.kin0")), scan(kTables + std::string("--kinship pairs")),
                1e-3);
}

TEST_F(Families, CompressedMatricesAndKingsTwoTablesAreRead) {
  succeed(R"(make() { plink2 --vcf genotypes.vcf.gz --maf 0.05 --out "$@"; }
             make plain --make-rel; make rows --make-rel zs; make list --make-grm-list zs
             make all --make-king-table zs --king-table-filter 0.15; zstdcat all.kin0.zst | tail -n +2 >pairs
             (echo FID ID1 ID2 Kinship; awk 'NR <= 50 { print 0, $1, $2, $NF }' pairs) >king.kin
             (echo FID1 ID1 FID2 ID2 Kinship; awk 'NR > 50 { print 0, $1, 0, $2, $NF }' pairs) >king.kin0)");
  const auto rows_with = [&](const std::string& file) { return scan(kTables + ("--chr 1 --kinship " + file)); };
  EXPECT_EQ(rows_with("rows.rel.zst"), rows_with("plain.rel"));
  expect_same_p(rows_with("list"), rows_with("plain.rel"), 2e-3);
  for (const char* file : {"king.kin", "king.kin0"}) EXPECT_EQ(rows_with(file), rows_with("all.kin0.zst"));
  EXPECT_THAT(fail("rm king.kin; " + job("--kinship king.kin0")),
              HasSubstr("close pairs that were found in the genotypes"));
}

TEST_F(Families, AKinshipFileThatTheGenotypesContradictIsRefused) {
  succeed(R"(plink2 --vcf genotypes.vcf.gz --maf 0.05 --make-rel square --out k
             cp k.rel shuffled.rel; (head -1 k.rel.id; tail -n +2 k.rel.id | rev | sort | rev) >shuffled.rel.id
             awk '{ for (j = 1; j <= NF; j++) $j = j == NR ? 0 : 1 - $j } 1' k.rel >far.rel; cp k.rel.id far.rel.id
             echo '#IID1 IID2 KINSHIP' | tee empty.kin0 >percent.kin0; echo S00001 S00002 25 >>percent.kin0)");
  for (const std::string file : {"shuffled.rel", "empty.kin0"})
    EXPECT_THAT(fail(job("--kinship " + file)), HasSubstr("close pairs that were found in the genotypes"));
  for (const std::string file : {"far.rel", "percent.kin0"})
    EXPECT_THAT(fail(job("--kinship " + file)), HasSubstr("holds distances or has another scale"));
}

// The genome of these families, cut into other contigs.
class Assemblies : public StudyTest {
 protected:
  Assemblies() { simulate("--samples 120 --variants 6000 --related 1 --signals 0 --format bed"); }

  // The expression names the contig of variant NR.
  void assemble(const std::string& contig) const {
    succeed("cp genotypes.bed a.bed; cp genotypes.fam a.fam; awk '{ $1 = " + contig +
            "; $4 = NR * 10000 } 1' genotypes.bim >a.bim");
  }
};

TEST_F(Assemblies, RelativesAreFoundAndModelledOnAny) {
  for (const char* contig : {R"("scaffold" int(NR / 2))", R"("scaffold" int(NR / 40))",
                             R"(NR < 2000 ? 1 + int(NR / 1000) : "s" int(NR / 5))", "1 + (NR > 4000)", "7", "0"}) {
    SCOPED_TRACE(contig);
    assemble(contig);
    EXPECT_THAT(shell(job("--bfile a --overwrite")).err,
                AllOf(HasSubstr("A mixed model was used, because"), HasSubstr("duplicates or identical twins: 24;")));
    const std::vector<Row> rows = parse_rows(merged());
    EXPECT_LT(std::ranges::count_if(rows, [](const Row& row) { return row.number("p_value") < 0.05; }),
              rows.size() / 12);
    EXPECT_EQ(parse_rows(succeed("composcan kinship --bfile a --pcs 2 --out pcs.tsv")).at(23).at("degree"), "0");
  }
}

TEST_F(Assemblies, ReadersSeeTheInflationOfAPipeOnAny) {
  for (const char* contig : {R"("scaffold" int(NR / 10))", "7"}) {
    assemble(contig);
    succeed("rm -rf run; plink2 --bfile a --allow-extra-chr --export vcf id-paste=iid --out a; cat a.vcf | " +
            job("--vcf -"));
    EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("too many variants have p < 0.05")) << contig;
  }
}

// GEMMA takes its heritability by maximum likelihood and we by REML in steps of 0.025, which moves p by a few percent.
TEST_F(Families, OneTraitAgreesWithGemmasScoreTest) {
  simulate("--samples 400 --variants 3000 --related 1 --signals 1 --format bed");
  succeed(R"(plink2 --bfile genotypes --maf 0.05 --make-rel square --out k
             awk -F '\t' 'NR == 1 { print "IID m0 rest" } NR > 1 { print $1, $15, 1 - $15 }' composition.tsv >two.txt
             awk 'NR > 1 { print log(($2 + 1e-4) / ($3 + 1e-4)) }' two.txt >y.txt
             gemma -bfile genotypes -p y.txt -k k.rel -lmm 3 -maf 0.05 -o g)");
  const std::vector<Row> expected = parse_rows(read_file(path("output/g.assoc.txt")));
  const std::vector<Row> rows = parse_rows(
      scan("--bfile genotypes --composition two.txt --tests cell-types --reference-type rest --kinship k.rel"));
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (expected[i].number("p_score") < 0.012) continue;  // where our guards act
    ASSERT_NEAR(std::log10(rows[i].number("p.m0") / expected[i].number("p_score")), 0, 0.05)
        << rows[i].at("variant_id");
  }
}

TEST_F(Families, KinshipListsThePairsThatPlinkFinds) {
  simulate("--samples 100 --variants 30000 --related 0.5 --format bed --missing-rate 0.02");
  const std::vector<Row> pairs =
      parse_rows(succeed("composcan kinship --bfile genotypes --pcs 3 --out pcs.tsv --plot pcs.svg"));
  ASSERT_EQ(pairs.size(), 25);
  EXPECT_EQ(pairs[9].at("relationship") + " " + pairs[10].at("relationship"), "duplicate_or_twin siblings");
  succeed(
      "plink2 --bfile genotypes --maf 0.05 --mac 10 --geno 0.1 --make-king-table --king-table-filter 0.1 --out king");
  const std::vector<Row> expected = parse_rows(succeed("sed 's/^#//' king.kin0"));
  for (const Row& pair : pairs) {
    const Row theirs = row_with(expected, {{"IID1", pair.at("IID2")}, {"IID2", pair.at("IID1")}});
    EXPECT_NEAR(pair.number("kinship"), theirs.number("KINSHIP"), 2e-4);
  }
  const std::string flags = "--bfile genotypes --composition composition.tsv --kinship none --chr 21 ";
  expect_same_p(scan(flags + "--pcs 3"), scan(flags + "--covar pcs.tsv"), 1e-3);
}

using Unrelated = StudyTest;

TEST_F(Unrelated, TheCheckKeepsThePlainModelAndItsRows) {
  simulate("--samples 150 --variants 14000");
  EXPECT_THAT(shell(job("")).err, AllOf(HasSubstr("No mixed model was needed"), HasSubstr("): 0.")));
  EXPECT_EQ(merged(), scan(kTables + std::string("--kinship none")));
  EXPECT_EQ(scan(kTables + std::string("--vcf - < <(cat genotypes.vcf.gz)")), merged());
}

TEST_F(Unrelated, JobsOfOneChromosomeEachAreCheckedAndStillMakeOneRun) {
  simulate("--samples 150 --variants 14000 --signals 0 --format bed");
  succeed(R"(awk '{ $1 = 1 + (NR > 7000); $4 = NR * 10000 } 1' genotypes.bim >two.bim; mv two.bim genotypes.bim
             for c in 1 2; do plink2 --bfile genotypes --chr $c --make-bed --out chr$c; done)");
  for (const std::string file : {"chr1", "chr2"})
    EXPECT_THAT(shell(job("--bfile " + file)).err, HasSubstr("No mixed model was needed"));
  EXPECT_EQ(merged(), scan(kTables + std::string("--bfile genotypes --kinship none")));
}

TEST_F(Unrelated, ATableOfPairsMayNameNobody) {
  simulate("--samples 100 --variants 3000 --signals 0");
  const std::string expected = scan(kTables + std::string("--kinship none --tests kernel,spread"));
  for (const std::string pairs : {"", "other another 0.25\n"}) {
    write("k.kin0", "#IID1 IID2 KINSHIP\n" + pairs);
    EXPECT_THAT(shell(job("--kinship k.kin0 --overwrite")).err, HasSubstr("and the largest 0.00"));
    EXPECT_NEAR(parse_rows(merged())[0].number("spread_p"), parse_rows(expected)[0].number("spread_p"), 1e-4);
  }
}

// Their heritability is 1, beyond the model's last step.
TEST_F(Unrelated, DuplicatesWithOneCompositionInflateNothing) {
  simulate("--samples 160 --variants 14000 --signals 0 --missing-rate 0");
  succeed(
      R"(gzip -dc genotypes.vcf.gz | awk -v OFS='\t' '!/^#/ { for (i = 10; i < 50; i++) $i = $(i + 40) } 1' >twice.vcf
             awk -F '\t' 'NR == FNR { sub(/[^\t]*/, ""); rest[FNR] = $0; next }
                          { print $1 rest[(FNR > 1 && FNR < 42) ? FNR + 40 : FNR] }' composition.tsv composition.tsv >twice.tsv)");
  EXPECT_THAT(shell("composcan gwas --vcf twice.vcf --composition twice.tsv --tree lm22 --out run").err,
              HasSubstr("duplicates or identical twins: 40;"));
  const std::vector<Row> rows = parse_rows(merged());
  for (const char* column : {"spread_p", "kernel_p", "profile_p"}) {
    const auto n_nominal = std::ranges::count_if(rows, [&](const Row& row) { return row.number(column) < 0.05; });
    EXPECT_NEAR(static_cast<double>(n_nominal) / static_cast<double>(rows.size()), 0.05, 0.015) << column;
  }
}

// Each reader cuts a file into blocks in its own way.
TEST_F(Unrelated, ThePanelIsSpreadOverALargeFileOfAnyForm) {
  simulate("--samples 40 --variants 30000");
  succeed(R"(gzip -dc genotypes.vcf.gz | tee plain.vcf | gzip -1 >zipped.vcf.gz; bcftools view -Ob -o all.bcf plain.vcf
             plink2 --vcf plain.vcf --make-bed --export bgen-1.2 id-paste=iid --out p)");
  for (const std::string input : {"--vcf genotypes.vcf.gz", "--vcf plain.vcf", "--vcf zipped.vcf.gz", "--vcf all.bcf",
                                  "--bfile p", "--bgen p.bgen"}) {
    EXPECT_THAT(shell(job(input + " --chr 22 --overwrite")).err,
                ::testing::ContainsRegex("a check of (4[0-9]{3}|5000) variants"))
        << input;
  }
}

}  // namespace
}  // namespace composcan::test
