// The last step of a study reports only on whole scans of the study's present inputs, and a failure costs nothing.

#include "tests/cli/study_fixture.h"
#include "tests/support/locations.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

class Finish : public StudyTest {
 protected:
  Finish() {
    simulate("--samples 100 --variants 440 --signals 1 --format bed");
    succeed(
        "tail -n +2 covariates.tsv | cut -f 1 >keep.txt; sed -i /^top/d study.toml; printf '%s\\n' 'permute = 0' 'maf "
        "= "
        "0.1' 'chr = \"1-3\"' 'top = 5' 'keep = \"keep.txt\"' >>study.toml");
  }

  void run_study() const {
    succeed("composcan run study.toml; md5sum report.html results/*.* results/*/shards/* >sums");
  }

  // The message of a command that must fail after the change, and leave all results as they were. The change is undone.
  [[nodiscard]] std::string refusal(const std::string& file, const std::string& change,
                                    const std::string& command = "run study.toml --finish") const {
    std::string message = fail(fmt::format("cp -p {0} original; {1} {0}; composcan {2}", file, change, command));
    succeed("md5sum -c sums; mv original " + file);
    return message;
  }
};

TEST_F(Finish, NeedsEveryChromosomeOfBothScans) {
  succeed("for c in 1 2 3; do composcan run study.toml --chr $c; done; rm results/survival/*/*.chr3.*");
  EXPECT_THAT(fail("composcan run study.toml --finish"), HasSubstr("survival: no job has scanned the chromosomes 3."));
  EXPECT_THAT(fail("rm -r results/survival; composcan run study.toml --finish"), HasSubstr("chromosomes 1-3."));
  succeed("test ! -e report.html; composcan run study.toml; test -e results/enrichment_clinical.tsv");
}

TEST_F(Finish, NeedsTheStudysPresentSettings) {
  run_study();
  EXPECT_THAT(refusal("study.toml", "sed -i 's/maf = 0.1/maf = 0.2/'"), HasSubstr("another maf"));
  EXPECT_THAT(refusal("study.toml", "echo 'remove = \"keep.txt\"' >>"), HasSubstr("another remove"));
  EXPECT_THAT(refusal("study.toml", "sed -i 's/^covar.*/covar = []/'"), HasSubstr("another covar"));
  EXPECT_THAT(refusal("study.toml", "echo 'clinical-covar-name = \"age\"' >>"), HasSubstr("survival: it was scanned"));
  EXPECT_THAT(refusal("study.toml", "sed -i s/1-3/1-2/"), HasSubstr("scanned more than"));
  EXPECT_THAT(refusal("study.toml", "sed -i s/1-3/1-4/"), HasSubstr("no job has scanned the chromosomes 4."));
}

TEST_F(Finish, NeedsAllOfARange) {
  succeed(
      "sed -i 's/^chr.*/range = \"1:1-100000000\"/; /^against/d; /^clinical/d' study.toml; composcan run study.toml");
  EXPECT_THAT(fail("sed -i s/1-100000000/1-200000000/ study.toml; composcan run study.toml --finish"),
              HasSubstr("no job has scanned the chromosomes 1."));
}

TEST_F(Finish, NeedsTheStudysPresentInputs) {
  run_study();
  for (const char* table : {"composition.tsv", "covariates.tsv", "clinical.tsv", "keep.txt"})
    EXPECT_THAT(refusal(table, "sed -i 3d"), HasSubstr("have changed since")) << table;
  EXPECT_THAT(refusal("genotypes.bim", "sed -i 1s/sim/rs/"), HasSubstr("genotypes that have changed"));
  for (const char* file : {"covariates.tsv", "clinical.tsv", "keep.txt", "genotypes.bed", "survival_gwas.tsv.gz"})
    EXPECT_THAT(refusal(file, "rm"), HasSubstr(std::string(file) + ": cannot open"));
  EXPECT_THAT(refusal("study.toml", "sed 3d covariates.tsv >other.tsv; sed -i s/covariates.tsv/other.tsv/"),
              HasSubstr("have changed since"));
  succeed(
      "mv covariates.tsv same.tsv; sed -i s/covariates.tsv/same.tsv/ study.toml; composcan run study.toml --finish");
}

TEST_F(Finish, AChangedClinicalTableReplacesNoShard) {
  run_study();
  EXPECT_THAT(refusal("clinical.tsv", "sed -i 3d", "run study.toml"), HasSubstr("--overwrite"));
}

TEST_F(Finish, AScanOfSurvivalFollowsItsReplacedRun) {
  run_study();
  // As if the job had been killed between its two scans.
  succeed(
      "sed -i 's/maf = 0.1/maf = 0.2/' study.toml; grep -v ^clinical study.toml >half.toml; composcan run half.toml "
      "--overwrite");
  EXPECT_THAT(fail("composcan run study.toml --finish"), HasSubstr("survival: it was scanned with another"));
  succeed("composcan run study.toml");
}

TEST_F(Finish, AnOmittedKeyTakesTheRunsValue) {
  run_study();
  succeed("sed -i '/^maf/d; /^keep/d' study.toml");
  for (const std::string flag : {"--finish", ""}) {
    EXPECT_THAT(succeed("composcan run study.toml " + flag + " 2>&1; md5sum -c sums"), HasSubstr("omits keep, maf"));
  }
  EXPECT_THAT(succeed("composcan run study.toml --overwrite; tr -d ' \\n' <results/run.json"),
              HasSubstr(R"("maf":["0.05"])"));
}

TEST_F(Finish, AFailedStepFailsTheCommand) {
  run_study();
  for (const char* command : {"run study.toml --finish", "report results --out report.html"})
    EXPECT_THAT(refusal("covariates.tsv", "sed -i '$p'", command), HasSubstr("covariates.tsv"));
  EXPECT_THAT(fail("ulimit -f 20; composcan run study.toml --finish"), HasSubstr("cannot write"));
  succeed("md5sum -c sums");
}

TEST_F(Finish, ATableKeepsItsMeaningAndIsNeverDeleted) {
  run_study();
  succeed(
      "cp results/enrichment*.tsv .; sed -i /^against/d study.toml; composcan run study.toml --finish; test ! -e "
      "results/enrichment.tsv; cmp {,results/superseded/}enrichment.tsv; cmp {,results/}enrichment_clinical.tsv");
}

TEST_F(Finish, SeveralAtOnce) {
  succeed("composcan run study.toml --prepare; for c in 1 2 3; do composcan run study.toml --chr $c; done");
  succeed("seq 4 | xargs -P 4 -I @ composcan run study.toml --finish --threads 1; test ! -e .results.composcan-cache");
}

TEST_F(Finish, TheReportNamesNoFolder) {
  succeed("mkdir \"the lab's: data\"; cp *.* \"the lab's: data\"; composcan run \"$PWD/the lab's: data/study.toml\"");
  const auto has_no_folder =
      AllOf(HasSubstr(">covariates.tsv: 100"), Not(HasSubstr("the lab")), Not(HasSubstr(path("").string())));
  EXPECT_THAT(succeed("cat the*/report.html"), has_no_folder);
  EXPECT_THAT(succeed("rm the*/covariates.tsv; composcan report the*/results --out -"),
              AllOf(HasSubstr("could not be read again"), has_no_folder));
}

TEST_F(Finish, SnakemakeStartsEveryJobAfterAFailure) {
  const std::string snakemake = fmt::format("snakemake --snakefile '{}' --cores 2 --config study=study.toml",
                                            (source_directory() / "scripts/cluster/Snakefile").string());
  EXPECT_THAT(fail("sed -i 's|report.html|absent/report.html|' study.toml; " + snakemake), HasSubstr("cannot write"));
  succeed("mkdir absent; rm -r results; " + snakemake);
}

using Methods = StudyTest;

TEST_F(Methods, DescribeTheFormOfTheTestThatRan) {
  simulate("--samples 60 --variants 1500");
  const std::string report = "composcan report run --permute 0 --out -";
  EXPECT_THAT(succeed(job("--kinship none") + report), HasSubstr("using its exact permutation moments"));
  EXPECT_THAT(succeed(job("--kinship always --overwrite") + report),
              AllOf(HasSubstr("mean distance to the others"), Not(HasSubstr("its exact permutation moments"))));
}

}  // namespace
}  // namespace composcan::test
