#include <cmath>

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

// Three cohorts of 150. The third has its alleles the other way round.
class Meta : public StudyTest {
 protected:
  Meta() {
    simulate("--samples 450 --variants 300 --signals 1 --format bed");
    succeed(
        "for k in 0 1 2; do awk -v k=$k 'NR % 3 == k { print $2 }' genotypes.fam >cohort$k; done\n"
        "plink2 --bfile genotypes --ref-allele force genotypes.bim 5 2 --make-bed --out swapped\n" +
        job("--bfile genotypes --keep cohort0 --effects", "a") +
        job("--bfile genotypes --keep cohort1 --effects", "b") + job("--bfile swapped --keep cohort2 --effects", "c") +
        "for s in a b c; do composcan merge $s --out $s.tsv; done");
  }

  [[nodiscard]] std::string meta(const std::string& studies) const {
    return succeed("composcan meta --out - " + studies);
  }

  // Of the effects on Lymphoid, with the standard errors that an awk expression gives.
  [[nodiscard]] std::vector<Row> plink_meta(const std::string& se) const {
    return parse_rows(succeed(
        R"(for s in a b c; do awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print "CHR SNP BP A1 A2 BETA SE P"; next }
           { beta = $at["effect.Lymphoid"]; se = $at["effect_se.Lymphoid"]; n = $at["n"]; inflation = $at["lineage_inflation"]
             print $1, $8, $2, $3, $4, beta, )" +
        se + R"(, 0.5 }' $s.tsv >$s.assoc; done
         plink1.9 --meta-analysis a.assoc b.assoc c.assoc + qt >/dev/null; awk -v OFS='\t' '{ $1 = $1; print }' plink.meta)"));
  }
};

TEST_F(Meta, GoesByTheStoredColumnsAndNotByTheirNames) {
  const std::vector<Row> expected = parse_rows(meta("a b"));
  succeed("sed -i s/kernel_p/novel/ a.tsv a.tsv.correlations b.tsv b.tsv.correlations");
  const std::vector<Row> renamed = parse_rows(meta("a.tsv b.tsv"));
  succeed(R"(sed -i '/novel/s/"weight":1.0/"weight":1e99/' a.tsv.correlations)");
  const std::vector<Row> weighted = parse_rows(meta("a.tsv b.tsv"));
  ASSERT_GT(expected.size(), 200);
  for (std::size_t v = 0; v < expected.size(); ++v) {
    EXPECT_EQ(renamed.at(v).at("novel"), expected[v].at("kernel_p"));
    EXPECT_EQ(renamed.at(v).at("p_value"), expected[v].at("p_value"));
    EXPECT_NEAR(weighted.at(v).number("p_value") / expected[v].number("kernel_p"), 1, 0.01);
  }
}

TEST_F(Meta, AUsersOwnColumnsAreNotPooled) {
  succeed(R"(for s in a b; do
               awk -F '\t' -v OFS='\t' '{ print $0, NR == 1 ? "eqtl_p\teqtl_beta" : "1e-12\t1" }' $s.tsv >more_$s.tsv
               cp $s.tsv.correlations more_$s.tsv.correlations
             done)");
  EXPECT_EQ(meta("more_a.tsv more_b.tsv"), meta("a b"));
}

TEST_F(Meta, KeepsThePooledScansEvidenceAndAgreesWithPlink) {
  const std::vector<Row> rows = parse_rows(meta("a b c"));
  const std::string planted = parse_rows(read_file(path("truth.tsv"))).at(0).at("variant_id");
  const Row own = row_with(rows, {{"variant_id", planted}});
  const Row pooled = row_with(parse_rows(scan(std::string("--bfile genotypes") + kTables)), {{"variant_id", planted}});
  EXPECT_GT(own.number("neg_log_10_p_value"), 0.85 * pooled.number("neg_log_10_p_value"));
  EXPECT_NEAR(own.number("effect_allele_frequency"), pooled.number("effect_allele_frequency"), 1e-5);
  EXPECT_EQ(own.at("direction"), "---");
  EXPECT_EQ(own.at("lineage"), "Lymphoid");
  EXPECT_EQ(own.at("n"), "450");

  const std::vector<Row> peer = plink_meta("se");
  ASSERT_GT(peer.size(), 200);
  int n_small = 0;
  for (const Row& expected : peer) {
    const Row row = row_with(rows, {{"variant_id", expected.at("SNP")}});
    // plink prints four decimals, and four digits of a p-value.
    EXPECT_NEAR(row.number("effect.Lymphoid") * (row.at("effect_allele") == expected.at("A1") ? 1 : -1),
                expected.number("BETA"), 1e-4);
    const double p = row.number("effect_p.Lymphoid");
    if (expected.number("P") > 0.01) {
      EXPECT_NEAR(p, expected.number("P"), 1e-3 * expected.number("P"));
      continue;
    }
    // Below 0.01 the guard for small studies raises it, and the more so the further out it is.
    EXPECT_GT(p, 0.999 * expected.number("P"));
    if (expected.number("P") < 1e-6) continue;
    ++n_small;
    EXPECT_GT(std::log(p) / std::log(expected.number("P")), 0.8);
  }
  EXPECT_GT(n_small, 2);

  // Above 0.05 the studies' guards play no part in the heterogeneity.
  int n_compared = 0;
  for (const Row& expected :
       plink_meta("sqrt((se ^ 2 * (n - 2) + beta ^ 2) / (n - 1) * (inflation > 1 ? inflation : 1))")) {
    const Row row = row_with(rows, {{"variant_id", expected.at("SNP")}});
    if (row.at("lineage") != "Lymphoid" || expected.number("Q") < 0.051) continue;
    EXPECT_NEAR(row.number("heterogeneity_p"), expected.number("Q"), 1e-4);
    ++n_compared;
  }
  EXPECT_GT(n_compared, 2);
}

TEST_F(Meta, FilesRunsStrandsAndThreadsGiveTheSameRows) {
  const std::string expected = meta("a b c --threads 1");
  EXPECT_EQ(meta("a.tsv b c.tsv --threads 3"), expected);
  succeed(R"(awk -F '\t' -v OFS='\t' 'BEGIN { other["A"] = "t"; other["C"] = "g"; other["G"] = "c"; other["T"] = "a" }
             NR > 1 && other[$3] != tolower($4) { $3 = other[$3]; $4 = other[$4] } 1' b.tsv >strand.tsv; cp b.tsv.correlations strand.tsv.correlations)");
  const std::vector<Row> rows = parse_rows(meta("a strand.tsv c"));
  const std::vector<Row> expected_rows = parse_rows(expected);
  ASSERT_EQ(rows.size(), expected_rows.size());
  for (std::size_t v = 0; v < rows.size(); ++v) EXPECT_EQ(rows[v].at("p_value"), expected_rows[v].at("p_value"));
  EXPECT_THAT(shell("rm b.tsv.correlations; composcan meta a b.tsv --out m.tsv").err,
              HasSubstr("pooled without signs"));
}

TEST_F(Meta, StudiesMayDifferInTypesAndVariants) {
  succeed(job("--bfile genotypes --keep cohort1 --effects --chr 1-5 --drop-columns Plasma.cells", "fewer"));
  const std::vector<Row> rows = parse_rows(meta("a fewer"));
  const std::vector<Row> alone = parse_rows(read_file(path("a.tsv")));
  const Row both = row_with(rows, {{"n_studies", "2"}});
  const Row first = row_with(alone, {{"variant_id", both.at("variant_id")}});
  EXPECT_EQ(both.at("effect.Plasma_cells"), first.at("effect.Plasma_cells"));
  EXPECT_LT(both.number("effect_se.T"), 0.9 * first.number("effect_se.T"));
  EXPECT_EQ(rows.back().at("direction").substr(1), "?");
  EXPECT_NEAR(rows.back().number("profile_p"), alone.back().number("profile_p"), 1e-4);
}

TEST_F(Meta, PalindromesOfAStudyOnTheOtherStrandKeepTheirSign) {
  succeed(
      R"(edit() { awk -F '\t' -v OFS='\t' 'NR > 1 { $3 = int($2 / 7) % 5 ? "C" : "T"; $4 = "A" } NR > 1 && '"$2"' { $3 = $3 == "C" ? "G" : "A"; $4 = "T" } 1' $1.tsv >$3; }
             edit a 0 first; edit b 0 same; edit b 1 other; edit b 'NR % 2' mixed)");
  const std::string expected = meta("first same | cut -f 1,2,5-");
  EXPECT_EQ(meta("first other | cut -f 1,2,5-"), expected);
  // With both strands in one study, a palindrome is either pooled rightly or not at all.
  int n_left_out = 0;
  const std::vector<Row> right = parse_rows(expected);
  for (const Row& row : parse_rows(meta("first mixed"))) {
    const Row same = row_with(right, {{"variant_id", row.at("variant_id")}});
    if (row.at("n_studies") == same.at("n_studies")) {
      EXPECT_EQ(row.at("effect.T"), same.at("effect.T"));
      continue;
    }
    ++n_left_out;
    EXPECT_NEAR(row.number("effect_allele_frequency"), 0.5, 0.2);
  }
  EXPECT_GT(n_left_out, 0);
}

TEST_F(Meta, ChromosomeNamesRepeatsAndIndelsAsCohortsWriteThem) {
  // Every fifth variant becomes an insertion. `awk` may then change the second study's rows.
  const auto pooled = [&](const std::string& awk) {
    return succeed(fmt::format(
        R"(edit() {{ awk -F '\t' -v OFS='\t' 'NR == 1 {{ print; next }} {{ indel = int($2 / 7) % 5 == 0 }} indel {{ $3 = "AT"; $4 = "A" }} {{ '"$2"'; print }}' $1.tsv >$1.new; cp $1.tsv.correlations $1.new.correlations; }}
           edit a ''; edit b '{}'; composcan meta a.new b.new --out - | awk -F '\t' '$6 == 300')",
        awk));
  };
  const std::string expected = pooled("");
  ASSERT_GT(std::ranges::count(expected, '\n'), 200);
  for (const char* awk : {R"($1 = "chr" $1)", R"($1 = sprintf("NC_%06d.11", $1))", "print",
                          R"(if (indel) { $3 = "att"; $4 = "at" })", R"($2 -= 1; $3 = "C" $3; $4 = "C" $4)",
                          R"(if (indel) { $2 += 1; $3 = "T"; $4 = "-" })", R"(if (indel) { $3 = "I"; $4 = "D" })",
                          R"(if (indel) { row = $0; $3 = "A"; $4 = "AT"; $21 = 9; print; $0 = row })",
                          R"(row = $0; $3 = $4 "GG"; $21 = 9; print; $0 = row)"})
    EXPECT_EQ(pooled(awk), expected) << awk;
}

TEST_F(Meta, ALineageWithOtherMembersIsPooledApart) {
  succeed(job("--bfile genotypes --keep cohort1 --effects --drop-columns Plasma.cells", "fewer") +
          "composcan merge fewer --out fewer.tsv");
  const Outcome outcome = shell("composcan meta a fewer --out -");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("'Lymphoid_definition_2'"), HasSubstr("lambda = ")));
  const Row both = row_with(parse_rows(outcome.out), {{"n_studies", "2"}});
  const Row first = row_with(parse_rows(read_file(path("a.tsv"))), {{"variant_id", both.at("variant_id")}});
  EXPECT_EQ(both.at("effect.Lymphoid"), first.at("effect.Lymphoid"));
  EXPECT_NE(both.at("effect.Myeloid"), first.at("effect.Myeloid"));
  EXPECT_EQ(meta("a.tsv fewer.tsv"), outcome.out);
}

TEST_F(Meta, ANameWithAQuoteSurvivesAMergedFile) {
  succeed(R"(sed '1s/Monocytes/Mono"cytes/' composition.tsv >quoted.tsv
             for k in 0 1; do composcan gwas --bfile genotypes --composition quoted.tsv --keep cohort$k --effects --out q$k; done; composcan merge q1 --out q1.tsv)");
  EXPECT_EQ(meta("q0 q1.tsv"), meta("q0 q1"));
}

TEST_F(Meta, OtherCommandsReadItsTable) {
  succeed(
      "composcan meta a b c --out m.tsv.gz; composcan plot m.tsv.gz --manhattan m.png; composcan enrich m.tsv.gz "
      "--against survival_gwas.tsv.gz");
  EXPECT_THAT(succeed("composcan report m.tsv.gz --disjoint --against survival_gwas.tsv.gz --out -"),
              AllOf(HasSubstr("<h1>Meta-analysis"), HasSubstr("<h3>Locus 1"), HasSubstr("Heterogeneity p"),
                    HasSubstr("shift test")));
}

TEST_F(Meta, MistakesAreNamedAndLeaveNoTable) {
  succeed(job("--bfile genotypes --keep cohort1", "plain") + "cat cohort1 cohort2 >both\n" +
          job("--bfile genotypes --keep both --effects", "both_run") +
          R"(for s in b c; do awk -F '\t' -v OFS='\t' 'NR > 1 { $2 -= 1 } 1' $s.tsv >$s.from0; done; )" +
          job("--bfile genotypes --keep cohort0 --effects --covar-name age", "a2") +
          R"(awk -F '\t' -v OFS='\t' 'NR > 1 { $2 += 7 } 1' b.tsv >build.tsv; sed '5s/[^\t]*/x/22' b.tsv >damaged.tsv
             sed '1s/\(effect[_sep]*\.\)/\1x/g' b.tsv >renamed.tsv; cut -f 1-21 b.tsv >cut.tsv)");
  for (const auto& [studies, cause] :
       {std::pair("a", "at least two"), std::pair("a plain", "Scan again with --effects"),
        std::pair("a a.tsv", "hold the same results"), std::pair("a build.tsv", "another genome build"),
        std::pair("a damaged.tsv", "is damaged"), std::pair("a renamed.tsv", "no other study has any"),
        std::pair("a b.from0 a2 c.from0", "Hardly any variant of 'b.from0', 'c.from0' is in 'a', 'a2'"),
        std::pair("a c both_run", "c and both_run share people"), std::pair("a cut.tsv", "lacks its slope")})
    EXPECT_THAT(fail(std::string("composcan meta --out m.tsv ") + studies), HasSubstr(cause));
  EXPECT_FALSE(std::filesystem::exists(path("m.tsv")));
}

}  // namespace
}  // namespace composcan::test
