// Many jobs in one run directory: the same table however the work is split, and a refusal whenever some is missing.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using Jobs = StudyTest;

TEST_F(Jobs, ThreadsChromosomesAndShardsGiveTheSameBytes) {
  simulate("--samples 40 --variants 6000");
  const std::string flags = "--tests distance,kernel,cell-types --interaction age ";
  const std::string expected = scan(kTables + flags + "--threads 1");
  EXPECT_EQ(scan(kTables + flags + "--threads 5"), expected);
  succeed("seq 22 | xargs -P 4 -I {} " + job(flags + "--chr {}", "by_chromosome"));
  EXPECT_EQ(merged("by_chromosome"), expected);
  succeed("seq 7 | xargs -P 7 -I {} " + job(flags + "--shard {}/7", "by_shard"));
  EXPECT_EQ(merged("by_shard"), expected);
}

TEST_F(Jobs, AnUnsortedFileMergesInGenomeOrder) {
  simulate();
  succeed("(bcftools view -h genotypes.vcf.gz; bcftools view -H genotypes.vcf.gz | sort -k 8) >mixed.vcf");
  succeed(job("--vcf mixed.vcf --shard 1/2") + job("--vcf mixed.vcf --shard 2/2"));
  EXPECT_EQ(merged(), scan(kTables));
}

TEST_F(Jobs, KilledAndOverlappingAttemptsEndInTheSameTable) {
  simulate("--samples 50 --variants 60000 --format bed");
  const std::string flags = "--bfile genotypes --metric nine --tests distance,kernel,cell-types";
  succeed(job(flags, "whole"));
  const std::string expected = succeed("composcan merge whole --out - | md5sum");
  succeed("for delay in 0.02 0.11 0.07 0.19 0.15; do timeout -s KILL $delay " + job(flags) + "done || true");
  succeed("seq 2 | xargs -P 2 -I {} " + job(flags));
  EXPECT_EQ(succeed("composcan merge run --out - | md5sum"), expected);

  succeed("rm run/shards/*.0003.*");
  EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("unfinished"));
  EXPECT_THAT(shell(job(flags)).err, HasSubstr("resuming after shard 2"));
  EXPECT_EQ(succeed("composcan merge run --out - | md5sum"), expected);
}

TEST_F(Jobs, ARepeatSkipsFinishedWorkUnlessTheGenotypesChanged) {
  simulate();
  succeed(job("--chr 1") + job("--chr 2"));
  EXPECT_THAT(shell(job("--chr 1")).err, HasSubstr("finished earlier"));
  const std::vector<Row> before = parse_rows(merged());
  succeed(
      "bcftools view -Oz -e 'CHROM==\"1\" && POS<100000000' genotypes.vcf.gz >less.gz; mv less.gz genotypes.vcf.gz\n" +
      job("--chr 1"));
  const std::vector<Row> after = parse_rows(merged());
  EXPECT_GT(after.front().number("base_pair_location"), 1e8);
  EXPECT_EQ(after.back(), before.back());
}

TEST_F(Jobs, PipesReplaceOnlyTheirOwnShards) {
  simulate();
  for (const std::string region : {"1:100000000-", "2", "1", "2"})
    succeed("bcftools view -r " + region + " genotypes.vcf.gz | " + job("--vcf -"));
  EXPECT_EQ(merged(), scan(kTables + std::string("--chr 1,2")));
}

TEST_F(Jobs, AnotherRunIsRefusedAndOverwriteDeletesOnlyOurFiles) {
  simulate();
  succeed(job("--chr 1") + "echo mine | tee run/notes.txt run/shards/notes.txt run/logs/slurm.log");
  EXPECT_THAT(fail(job("--chr 2 --maf 0.1")), HasSubstr("another --maf"));
  EXPECT_THAT(fail("sed -i 2d covariates.tsv; " + job("--chr 2")), HasSubstr("60 samples, not 59"));
  succeed(job("--chr 2 --overwrite") + job("--chr 3 --overwrite"));
  EXPECT_EQ(merged(), scan(kTables + std::string("--chr 2,3")));
  EXPECT_EQ(succeed("cat run/notes.txt run/shards/notes.txt run/logs/slurm.log"), "mine\nmine\nmine\n");
}

TEST_F(Jobs, ReadersNameTheJobToRerun) {
  simulate("--samples 60 --variants 2000");
  succeed(job("--shard 1/3") + job("--shard 3/3"));
  EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("genotypes.vcf.gz --shard 2/3"));
  EXPECT_THAT(shell("composcan merge run --partial --out -").err, HasSubstr("partial results"));
  succeed(job("--shard 2/3") + job("--shard 2/3 --maf 0.2", "other"));
  for (const auto& [damage, cause] :
       {std::pair("printf x | dd of=$(ls run/shards/*2of3*.zst) bs=1 seek=200 conv=notrunc", "damaged"),
        {"rm run/shards/*2of3*.zst", "missing"},
        {"truncate -s 100 run/shards/*2of3*.json", "damaged"},
        {"cp other/shards/*.json $(ls run/shards/*2of3*.json)", "mismatched"}}) {
    succeed(damage);
    EXPECT_THAT(fail("composcan enrich run --against survival_gwas.tsv.gz"),
                ::testing::AllOf(HasSubstr(cause), HasSubstr("--shard 2/3")));
    succeed(job("--shard 2/3") + "composcan merge run --out -");
  }
  EXPECT_THAT(fail("cp other/shards/* run/shards; composcan merge run --out -"), HasSubstr("mismatched"));
}

TEST_F(Jobs, GapsAndOverlapsAreRefused) {
  simulate();
  succeed(job("--chr 1") + job("--chr 3"));
  EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("chromosome 2 is missing"));
  EXPECT_THAT(fail("composcan merge run --expect 1-5 --out -"), HasSubstr("chromosomes 2, 4-5"));
  succeed("composcan merge run --expect 1,3 --out -\n" + job("--range 3:1-90000000"));
  EXPECT_THAT(fail("composcan merge run --expect 1,3 --out -"), HasSubstr("two jobs overlap at 3:"));
  succeed(job("--range 2:1-80000000", "ranges") + job("--range 2:120000001-250000000", "ranges"));
  EXPECT_THAT(fail("composcan merge ranges --expect 2 --out -"), HasSubstr("--range 2:80000001-120000000"));
}

TEST_F(Jobs, AFullDiskIsAnError) {
  simulate();
  // Given a temporary folder, the thread sanitizer starts by writing a file larger than the limit.
  EXPECT_THAT(fail("ulimit -f 8; TMPDIR=absent " + job("")), HasSubstr("cannot write"));
  EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("unfinished"));
  EXPECT_THAT(fail(job("") + "composcan merge run --out /dev/full"), HasSubstr("No space left"));
}

TEST_F(Jobs, ResultsOpenInOtherToolsAndNameNobody) {
  simulate();
  succeed(job("") + "composcan merge run --out all.tsv.gz");
  EXPECT_EQ(succeed("zstdcat run/shards/*.tsv.zst"), merged());
  EXPECT_EQ(succeed("tabix all.tsv.gz 7"), succeed("gzip -dc all.tsv.gz | grep -P '^7\\t'"));
  const std::string everything = succeed("find run -type f | xargs zstdcat -f");
  EXPECT_THAT(everything,
              ::testing::AllOf(HasSubstr("\tsim1"), HasSubstr("60 samples analysed"), Not(HasSubstr("S000"))));
}

TEST_F(Jobs, ARecordWithoutOneOfItsOwnFieldsIsDamaged) {
  simulate();
  succeed(job("") + "sed -i /numerics/d run/run.json");
  EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("run.json: this record is damaged"));
}

TEST_F(Jobs, ALaterFormatIsRefusedWithAdvice) {
  simulate();
  succeed(job("") + R"(sed -i 's/"format_version": 3/"format_version": 4/' run/run.json)");
  EXPECT_THAT(fail("composcan merge run --out -"), HasSubstr("later composcan"));
}

}  // namespace
}  // namespace composcan::test
