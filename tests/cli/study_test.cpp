// From a study file to its report, on one node and through the cluster scripts.

#include "tests/cli/study_fixture.h"
#include "tests/support/locations.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

class WholeStudy : public StudyTest {
 protected:
  // In a folder whose name a shell would trip over.
  static constexpr const char* kFolder = "\"my lab's \\$tudy\"";

  WholeStudy() {
    succeed(
        fmt::format("composcan simulate --out {0} --samples 150 --variants 900 --signals 1 --format bgen; ln -s {0} s; "
                    "echo 'permute = 0' >>s/study.toml",
                    kFolder));
  }

  [[nodiscard]] std::string table() const { return succeed("gzip -dc s/results/results.tsv.gz"); }

  [[nodiscard]] std::string table_of_one_process() const {
    succeed("composcan run s/study.toml");
    std::string rows = table();
    succeed("rm -r s/results s/report.html");
    return rows;
  }

  static std::string script(const char* name) {
    return "'" + (source_directory() / "scripts/cluster" / name).string() + "'";
  }
};

TEST_F(WholeStudy, EndsInAReportThatStandsAloneAndResumes) {
  succeed(
      "sed -i '1s/Macrophages M1/<b>\\&M1/' s/composition.tsv; sed -i /^tree/d s/study.toml; composcan run "
      "s/study.toml");
  const std::string page = read_file(path("s/report.html"));
  const Row planted = parse_rows(read_file(path("s/truth.tsv"))).at(0);
  EXPECT_THAT(page, AllOf(HasSubstr(">" + planted.at("variant_id") + "<"), HasSubstr("Genomic λ"),
                          HasSubstr("shift test"), HasSubstr("Cox regression")));
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<b>")), Not(HasSubstr("S000")), Not(HasSubstr("src=\"http")),
                          Not(HasSubstr("<script"))));
  EXPECT_THAT(shell("composcan run s/study.toml").err, HasSubstr("finished earlier"));
  EXPECT_EQ(read_file(path("s/report.html")), page);
  succeed(
      "sed -i '/^against/d; /^clinical/d' s/study.toml; composcan run s/study.toml; test ! -e "
      "s/results/enrichment.tsv");
}

TEST_F(WholeStudy, AMovedStudyStillOpensAndLostInputsCostOnlyTheClumps) {
  succeed(fmt::format("composcan run s/study.toml; mv {} moved", kFolder));
  EXPECT_EQ(succeed("composcan hits moved/results --permute 0 --clinical moved/clinical.tsv"),
            read_file(path("moved/results/hits.tsv")));
  EXPECT_THAT(succeed("rm moved/genotypes.bgen; composcan report moved/results --out -"),
              HasSubstr("could not be read again"));
}

TEST_F(WholeStudy, MistakesInTheFileAreNamedBeforeAnyWork) {
  for (const auto& [line, cause] : {std::pair("mfa = 0.1", "line 11: the key 'mfa' is unknown"),
                                    {"maf = 2", "--maf"},
                                    {"maf = ", "line 11"},
                                    {"[filters]", "no [sections]"},
                                    {"keep = \"nobody.txt\"", "nobody.txt: cannot open"}}) {
    EXPECT_THAT(
        fail(fmt::format(
            "(grep -v -e ^top -e ^disjoint -e ^permute s/study.toml; echo '{}') >s/bad.toml; composcan run s/bad.toml",
            line)),
        HasSubstr(cause));
  }
  EXPECT_THAT(fail("sed s/report.html/clinical.tsv/ s/study.toml >s/bad.toml; composcan run s/bad.toml"),
              HasSubstr("is an input"));
  EXPECT_THAT(fail("sed 's/version = 1/version = 2/' s/study.toml >s/bad.toml; composcan run s/bad.toml"),
              HasSubstr("later composcan"));
}

TEST_F(WholeStudy, TheExampleFilesHaveOnlyKnownKeys) {
  for (const auto& entry : std::filesystem::directory_iterator(source_directory() / "configs")) {
    if (entry.path().extension() != ".toml") continue;
    EXPECT_THAT(succeed("touch survival_gwas.txt.gz clinical.tsv; cp '" + entry.path().string() +
                        "' x.toml; composcan run x.toml --print report"),
                HasSubstr(".html\n"));
  }
}

TEST_F(WholeStudy, AFileForEachChromosome) {
  simulate("--samples 60 --variants 300");
  write("split.toml",
        "vcf = 'chr{chr}.vcf'\nexpect = '1-3'\ncomposition = 'composition.tsv'\ntree = 'lm22'\ncovar = "
        "'covariates.tsv'\nout = 'run'\n");
  succeed("for c in 1 2 3; do bcftools view -r $c genotypes.vcf.gz >chr$c.vcf; done; composcan run split.toml --chr 2");
  EXPECT_THAT(fail("composcan run split.toml --finish"), HasSubstr("chromosomes 1, 3"));
  succeed("composcan run split.toml");
  EXPECT_EQ(merged(), scan(kTables + std::string("--chr 1-3")));
  EXPECT_THAT(fail("sed -i s/1-3/1-2/ split.toml; composcan run split.toml"), HasSubstr("does not name"));
  succeed("composcan run split.toml --overwrite");
  EXPECT_EQ(merged(), scan(kTables + std::string("--chr 1-2")));
}

// The stand-in keeps a copy of the script and its arguments, as Slurm does.
TEST_F(WholeStudy, SlurmArrayAndItsFinalJob) {
  const std::string expected = table_of_one_process();
  write("bin/sbatch", R"sh(#!/bin/bash
    job=$((101 + $(ls spool | wc -l) / 3))
    while [[ $1 == -* ]]; do echo "$1" >>spool/$job.options; shift; done
    cp "$1" spool/$job.sh; printf '%q ' "${@:2}" >spool/$job.arguments; echo "$job;cluster")sh");
  succeed(fmt::format("chmod +x bin/sbatch; mkdir spool; PATH=$PWD/bin:$PATH {} {}/study.toml --mem=1G",
                      script("slurm.sh"), kFolder));
  EXPECT_THAT(read_file(path("spool/102.options")),
              AllOf(HasSubstr("--dependency=afterok:101\n"), HasSubstr("--array=1-22\n"), HasSubstr("--mem=1G")));
  EXPECT_THAT(read_file(path("spool/103.options")), HasSubstr("--dependency=afterok:102\n"));

  const auto tasks = [](int job, const std::string& indices) {
    return fmt::format(
        "cd spool; export SLURM_CPUS_PER_TASK=1; for i in {1}; do eval SLURM_ARRAY_TASK_ID=$i bash {0}.sh \"$(cat "
        "{0}.arguments)\"; done",
        job, indices);
  };
  succeed(tasks(101, "0"));
  succeed(tasks(102, "$(seq 21 -1 1) 7"));
  EXPECT_THAT(fail(tasks(103, "0")), HasSubstr("chromosomes 22"));
  succeed(tasks(102, "22"));
  succeed(tasks(103, "0"));
  EXPECT_EQ(table(), expected);
  EXPECT_THAT(succeed("cat s/results/logs/*chr7*"), HasSubstr("1 threads"));
  succeed("composcan run s/study.toml");
  EXPECT_EQ(table(), expected);
}

TEST_F(WholeStudy, SnakemakeWorkflow) {
  succeed("echo 'chr = \"1-3\"' >>s/study.toml");
  const std::string expected = table_of_one_process();
  succeed(fmt::format("snakemake --snakefile {} --cores 2 --config study={}/study.toml", script("Snakefile"), kFolder));
  EXPECT_EQ(table(), expected);
  EXPECT_TRUE(std::filesystem::exists(path("s/report.html")));
  succeed(fmt::format(
      "composcan simulate --out fewer --samples 150 --variants 600 --format bgen; cp fewer/genotypes.bgen s; "
      "snakemake --snakefile {} --cores 2 --config study={}/study.toml",
      script("Snakefile"), kFolder));
  EXPECT_LT(table().size(), expected.size());
}

TEST_F(WholeStudy, SlurmOptionsGoWhereTheyBelong) {
  write("bin/sbatch", "#!/bin/bash\necho \"$*\" >>calls; echo 1");
  succeed(fmt::format("chmod +x bin/sbatch; PATH=$PWD/bin:$PATH {} {}/study.toml --array=1-22%4 --mem-per-cpu=2G",
                      script("slurm.sh"), kFolder));
  EXPECT_EQ(succeed("grep -c -e --mem-per-cpu=2G calls; grep -n -o -e '--array[^ ]*' -e --mem= calls"),
            "3\n2:--array=1-22%4\n");
}

using Overwriting = StudyTest;

TEST_F(Overwriting, AMistypedJobLeavesTheFinishedRun) {
  simulate();
  succeed(job(""));
  const std::string expected = merged();
  EXPECT_THAT(fail(job("--overwrite --maf 0.1 --chr 77")), HasSubstr("is kept"));
  EXPECT_EQ(merged(), expected);
}

using Plots = StudyTest;

TEST_F(Plots, EveryFormatWithTinyAndUnusablePValues) {
  simulate();
  succeed(
      job("") +
      R"(composcan merge run --out - | awk -v OFS='\t' 'NR == 2 { $9 = "1e-400" } NR == 3 { $9 = "NA" } NR == 4 { $9 = 0; $10 = "NA" } NR == 5 { $9 = 0; $10 = 581 } 1' >odd.tsv)");
  for (const auto& [ending, mark] : {std::pair("png", "\x89PNG"), {"svg", "<?xml"}, {"pdf", "%PDF"}}) {
    EXPECT_THAT(shell(fmt::format("composcan plot odd.tsv --manhattan m.{0} --qq q.{0}", ending)).err,
                HasSubstr("2 variants are left out"));
    for (const std::string name : {"m.", "q."}) EXPECT_TRUE(read_file(path(name + ending)).starts_with(mark));
  }
  EXPECT_THAT(fail("composcan plot run --qq q.jpg"), HasSubstr(".png, .svg or .pdf"));
  EXPECT_THAT(fail("composcan plot run --column info --qq q.png"), HasSubstr("'kernel_p'"));
}

using CommandLine = StudyTest;

TEST_F(CommandLine, EveryHelpHasAnExample) {
  for (const std::string command :
       {"run", "gwas", "kinship", "merge", "hits", "locus", "meta", "enrich", "plot", "report", "distance", "tree",
        "test", "survival", "survival scan", "survival cox", "survival predict", "survival landmark", "simulate"}) {
    EXPECT_THAT(succeed("composcan " + command + " --help"), HasSubstr("Example:\n  composcan " + command));
  }
}

TEST_F(CommandLine, NoCommandOverwritesItsInput) {
  simulate();
  succeed(job("") + "ln -s composition.tsv link.tsv; md5sum *.tsv* run/run.json >sums");
  for (const char* command :
       {"distance --composition composition.tsv --out link.tsv", "merge run --out run/run.json",
        "hits run --out genotypes.vcf.gz", "report run --out covariates.tsv",
        "enrich run --against survival_gwas.tsv.gz --out ./survival_gwas.tsv.gz",
        "survival cox --composition composition.tsv --clinical clinical.tsv --out clinical.tsv"}) {
    EXPECT_THAT(fail(std::string("composcan ") + command), HasSubstr("is an input"));
  }
  EXPECT_THAT(fail("mkdir mine; cp covariates.tsv mine; composcan simulate --out mine"),
              HasSubstr("would be replaced"));
  succeed("md5sum -c sums");
}

}  // namespace
}  // namespace composcan::test
