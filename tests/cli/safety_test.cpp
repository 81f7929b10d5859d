// Inputs that change, results that go stale, and the limits that a cluster sets.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using Safety = StudyTest;

TEST_F(Safety, AFamWithALineTooFewOrTooManyIsRefused) {
  simulate("--samples 39 --variants 300 --format bed");
  succeed("cp genotypes.fam whole.fam; sed -i 5d genotypes.fam");
  EXPECT_THAT(fail(job("--bfile genotypes")), HasSubstr("holds the calls of more"));
  succeed("(echo FID IID PAT MAT SEX PHENO; cat whole.fam) >genotypes.fam");
  EXPECT_THAT(fail(job("--bfile genotypes")), HasSubstr("holds the calls of fewer"));
}

TEST_F(Safety, AChangeInTheMiddleOfTheGenotypesIsNoticed) {
  simulate("--samples 60 --variants 30000 --format bed");
  succeed(job("--bfile genotypes --shard 1/2") + job("--bfile genotypes --shard 2/2") +
          "touch -r genotypes.bed time; head -c 3000 /dev/zero | dd of=genotypes.bed bs=1 seek=200000 conv=notrunc; "
          "touch -r time genotypes.bed");
  EXPECT_THAT(fail("composcan hits run"), HasSubstr("has changed since"));
  EXPECT_THAT(fail(job("--bfile genotypes --shard 1/2") + "composcan merge run --out -"), HasSubstr("other genotypes"));
}

TEST_F(Safety, HitsFindsTheFileThatGaveTheCohort) {
  simulate();
  succeed("bcftools view -r 1 -s ^S00003 genotypes.vcf.gz >z.vcf; bcftools view -r 2 genotypes.vcf.gz >a.vcf\n" +
          job("--vcf z.vcf a.vcf"));
  EXPECT_FALSE(parse_rows(succeed("composcan hits run --p 0.5 --permute 0")).empty());
}

TEST_F(Safety, AVariantThatIsThereTwiceGetsOneRow) {
  simulate();
  const std::string expected = scan(std::string("--chr 1") + kTables);
  succeed(R"(bcftools view -h genotypes.vcf.gz >header; bcftools view -H -r 1 genotypes.vcf.gz >rows
             (cat header; sed p rows) >twice.vcf; (cat header; head -9 rows) >a.vcf; (cat header; tail -n +9 rows) >b.vcf
             (cat header; tail -n +3 rows) >c.vcf)");
  EXPECT_EQ(scan(std::string("--vcf twice.vcf") + kTables), expected);
  EXPECT_THAT(shell("composcan merge fresh --out -").err,
              HasSubstr(fmt::format("{} rows repeat another", parse_rows(expected).size())));
  EXPECT_EQ(scan(std::string("--vcf a.vcf b.vcf") + kTables), expected);
  EXPECT_THAT(fail(job("--vcf a.vcf c.vcf") + "composcan merge run --out -"), HasSubstr("two jobs overlap"));
}

TEST_F(Safety, AnExpectedChromosomeMustBeWhole) {
  simulate();
  EXPECT_THAT(fail(job("--range 1:1-50000000") + "composcan merge run --expect 1 --out -"),
              HasSubstr("no job has scanned 1:50000001-"));
  succeed(job("--range 1:50000001-260000000") + "composcan merge run --expect 1 --out -");
}

TEST_F(Safety, NewRowsMoveTheOldResultsAside) {
  simulate();
  write("study.toml",
        "vcf = 'genotypes.vcf.gz'\ncomposition = 'composition.tsv'\nout = 'run'\nreport = 'page.html'\ninteraction = "
        "'age'\ncovar = 'covariates.tsv'\np = 0.05\npermute = 0\n");
  EXPECT_THAT(succeed("composcan run study.toml; cat page.html"),
              ::testing::AllOf(HasSubstr("Interaction with age"), HasSubstr("500 kb apart with p")));
  succeed("echo mine >run/notes.txt; echo 'maf = 0.2' >>study.toml; composcan run study.toml --overwrite --chr 1");
  EXPECT_EQ(succeed("ls run"), "jobs\nlogs\nnotes.txt\nrun.json\nshards\nsuperseded\n");
  EXPECT_EQ(succeed("ls run/superseded"),
            "credible_sets.tsv\neffects.tsv\nhits.tsv\nmanhattan.png\npage.html\nqq.png\nresults.tsv.gz\nresults.tsv."
            "gz.tbi\n");
}

TEST_F(Safety, AMergeClearsAwayAKilledOneButNotALivingOne) {
  simulate();
  succeed(job("") +
          "touch .all.tsv.composcan-tmp-dead; flock .all.tsv.composcan-tmp-live composcan merge run --out all.tsv");
  EXPECT_EQ(succeed("ls -A | grep tmp"), ".all.tsv.composcan-tmp-live\n");
}

TEST_F(Safety, AFolderInLatin1IsFoundAgain) {
  succeed(
      "composcan simulate --samples 40 --variants 100 --out $'caf\\xe9'; composcan gwas --vcf caf*/genotypes.vcf.gz "
      "--composition caf*/composition.tsv --out run");
  EXPECT_FALSE(parse_rows(succeed("composcan hits run --p 0.5 --permute 0")).empty());
}

TEST_F(Safety, SlurmsLargerGrantCounts) {
  simulate("--samples 1200 --variants 30");
  EXPECT_THAT(fail("SLURM_MEM_PER_NODE=20 " + job("")), HasSubstr("out of memory"));
  succeed("SLURM_MEM_PER_NODE=20 SLURM_MEM_PER_CPU=4000 SLURM_CPUS_ON_NODE=2 " + job("--tests spread"));
}

TEST_F(Safety, UnderAnAddressLimitItAnswersOrSaysOutOfMemory) {
  if (shell("ulimit -v 8000000; composcan --version").status != 0) GTEST_SKIP() << "sanitizers map terabytes";
  simulate();
  const std::string expected = scan(kTables);
  EXPECT_THAT(succeed("ulimit -v 150000; timeout 60 composcan --version"), HasSubstr("composcan"));
  EXPECT_THAT(fail("ulimit -v 180000; timeout 60 " + job("")), HasSubstr("out of memory"));
  succeed("ulimit -v 450000; timeout 60 " + job("--threads 8"));
  EXPECT_EQ(merged(), expected);
}

}  // namespace
}  // namespace composcan::test
