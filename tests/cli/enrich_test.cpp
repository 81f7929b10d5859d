#include <algorithm>

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class Enrich : public StudyTest {
 protected:
  Enrich() {
    simulate("--samples 80 --variants 3000 --format bed");
    succeed(job("--bfile genotypes"));
    expected = succeed(std::string(kCommand) + "survival_gwas.tsv.gz");
  }

  // The second study again, under another header. In the awk list, c, pos, id, a, b and p are its columns.
  [[nodiscard]] std::string as(const std::string& header, const std::string& awk) const {
    return fmt::format(R"((printf '{}\n'; gzip -dc survival_gwas.tsv.gz | awk -v OFS='\t' -v OFMT=%.12g 'NR > 1 {{
                            c = $1; pos = $2; id = $3; a = $4; b = $5; p = $7; l = -log(p) / log(10); {} }}') >other.txt; {}other.txt )",
                       header, awk, kCommand);
  }

  static constexpr const char* kCommand = "composcan enrich run --top 500 --against ";
  std::string expected;
};

TEST_F(Enrich, CountsAgreeWithAJoinByHand) {
  const Row row = row_with(parse_rows(expected), {{"column", "kernel_p"}});
  EXPECT_EQ(row.at("observed") + "\n",
            succeed(R"(composcan merge run --out - | tail -n +2 | sort -gs -k 14,14 | awk 'NR <= 500 { print $8 }' >top
                                                  gzip -dc survival_gwas.tsv.gz | grep -wFf top | awk '$7 < 0.05' | wc -l)"));
  EXPECT_EQ(row.at("expected"), "25");
  EXPECT_EQ(succeed("composcan merge run --out all.tsv.gz; composcan enrich all.tsv.gz --top 500 --against "
                    "survival_gwas.tsv.gz --plot p.png"),
            expected);
}

TEST_F(Enrich, KnowsEachProgramByItsHeader) {
  const std::vector<std::pair<std::string, std::string>> layouts{
      {R"(MarkerName\tAllele1\tAllele2\tP-value)", "print id, tolower(b), tolower(a), p"},
      {R"(MarkerName\tP-value)", R"(print "chr" c ":" pos, p)"},
      {" CHR    SNP   BP  A1  TEST   P ",
       R"(printf " %s   %s %s %s  age 0.001 \n %s   %s %s %s  ADD %s \n", c, id, pos, b, c, id, pos, b, p)"},
      {R"(#CHROM\tPOS\tID\tREF\tALT\tA1\tTEST\tLOG10_P)", R"(print c, pos, ".", a, "TT," b, b, "ADD", l)"},
      {"CHROM GENPOS ID ALLELE0 ALLELE1 TEST LOG10P", R"(OFS = " "; print c, pos, id, a, b, "ADD", l)"},
      {R"(CHR\tPOS\tMarkerID\tAllele1\tAllele2\tp.value.NA\tp.value)", "print c, pos, id, a, b, 0.5, p"},
      {R"(SNP\tCHR\tGENPOS\tBP\tALLELE1\tALLELE0\tP_BOLT_LMM_INF\tP_BOLT_LMM)", "print id, c, 0.37, pos, b, a, 0.5, p"},
      {R"(# Analysis: snptest\n#\nrsid chromosome position alleleA alleleB frequentist_add_pvalue)",
       R"(OFS = " "; print id, "0" c, pos, a, b, p; print "# done")"},
      {R"("RSID","CHR","POS","PVALUE")", R"(OFS = ","; print "\"" id "\"", c, pos, p)"},
      {R"(chromosome\tbase_pair_location\teffect_allele\tother_allele\tneg_log_10_p_value)",
       R"(print c, pos, "T", "TA", 9; print c, pos, b, a, "#NA"; print c, pos, b, a, l)"},
      {"CHR BP P", R"(print c ".0", pos ".0", p)"},
      {"SNP;P", R"(OFS = ";"; sub(/\./, ",", p); print id, p)"}};
  for (const auto& [header, awk] : layouts) EXPECT_EQ(succeed(as(header, awk)), expected) << header;
  EXPECT_EQ(succeed(as("k l m", "print c, pos, p") + "--chr-col k --pos-col l --p-col m"), expected);
  EXPECT_EQ(succeed(as("SNP P", R"(print id, (p < 0.01 ? "1.8E-3796" : p))")), expected);
}

TEST_F(Enrich, AnotherBuildOrColumnIsAnError) {
  EXPECT_THAT(fail(as("CHR BP SNP P", "print c, pos + 17, id, p")), HasSubstr("different genome builds"));
  EXPECT_EQ(succeed(as("CHR BP SNP P", "print c, pos + 17, id, p") + "--id-col SNP"), expected);
  EXPECT_THAT(fail(as("SNP P", "print id, 1 + l")), HasSubstr("is no p-value"));
  EXPECT_THAT(fail(as("SNP score", "print id, p")), HasSubstr("--p-col"));
  EXPECT_THAT(fail(std::string("head -c 20000 survival_gwas.tsv.gz >cut.gz; ") + kCommand + "cut.gz"),
              HasSubstr("truncated"));
}

TEST_F(Enrich, AllelesLogarithmsAndRepeatsAsProgramsWriteThem) {
  const std::vector<std::pair<std::string, std::string>> layouts{
      {"chromosome base_pair_location effect_allele other_allele p_value",
       R"(print c, pos, b, (NR % 2 ? a : "NA"), p)"},
      {"CHROM POS REF ALT A1 P", R"(print c, pos, a, "TT," b, "TT", 0.999; print c, pos, a, "TT," b, b, p)"},
      {"CHROM GENPOS TEST LOG10P", R"(print c, pos, "ADD-CONDTL", l; print c, pos, "ADD-INT_SNP", 0)"},
      {"MarkerName log(P)", "print id, -l"},
      {"ID LP", "print id, l"},
      {"rsid frequentist_add_lrt_pvalue", "print id, p"},
      {"variant pval", R"(print c ":" pos ":" a ":" b, p; print c ":" pos ":" a ":TTT", 1)"},
      {"SNP P", "print id, p / 1e6; print id, p; print id, p / 1e3"}};
  for (auto [header, awk] : layouts) {
    std::ranges::replace(header, ' ', '\t');
    EXPECT_EQ(succeed(as(header, awk)), expected) << header;
  }
  EXPECT_EQ(succeed(as("key P", R"(print c ":" pos, p)") + "--id-col key"), expected);
  EXPECT_THAT(fail(as("SNP P", "if (p < 0.3) print id, p")), HasSubstr("only the significant rows"));
  EXPECT_THAT(fail(std::string(R"(printf '\x28\xb5\x2f\xfd\0' >z; )") + kCommand + "z"),
              HasSubstr("truncated or corrupt"));
}

TEST_F(Enrich, StrandsAccessionsListsOfIdsAndHarmonisedColumns) {
  const std::string other_strand =
      R"(a = substr("TGCA", index("ACGT", a), 1); b = substr("TGCA", index("ACGT", b), 1); )";
  const std::vector<std::pair<std::string, std::string>> layouts{
      {"CHR POS REF ALT P", "if (NR % 2) { " + other_strand + "} print c, pos, a, b, p"},
      {"CHR POS REF ALT P", R"(print sprintf("CM%06d.2", 662 + c), pos - 1, "T" a "G", "T" b "G", p)"},
      {"rsids P", R"(print (NR % 2 ? "rs0," id : id ";rs0"), p)"},
      {"SNP P", R"(print "chr" c "_" pos "_" a "_" b "_b38", p)"},
      {"SNP REF ALT P", R"(print id, a, b, p; print id, a, a "T", 1)"},
      {"hm_rsid hm_chrom hm_pos hm_other_allele hm_effect_allele chromosome base_pair_location other_allele "
       "effect_allele p_value",
       R"(if (NR % 9) print id, c, pos, a, b, c, pos + 5, 1, 2, p; else print "NA", "NA", "NA", "NA", "NA", c, pos, a, b, p)"},
      {"chr rs ps allele1 allele0 p_wald", R"(print c, id, pos, b, a, "-nan"; print c, id, pos, b, a, p)"}};
  for (auto [header, awk] : layouts) {
    std::ranges::replace(header, ' ', '\t');
    EXPECT_EQ(succeed(as(header, awk)), expected) << awk;
  }
}

TEST_F(Enrich, IndelsInEachSpellingAndTheScansListsOfIds) {
  succeed(
      R"(composcan merge run --out - | awk -F '\t' -v OFS='\t' 'NR > 1 { $8 = "x" NR ";" $8; if ($2 % 3 == 0) { $3 = "AT"; $4 = "A" } } 1' >indels; rm -r run; mv indels run)");
  for (const char* indel :
       {R"(print c, pos, "at", "att", p)", R"(print c, pos + 1, "-", "T", p)", R"(print c, pos, "I", "D", p)",
        R"(print c, pos, "AT", "A", 1; print c, pos, "A", "AT", p)"}) {
    EXPECT_EQ(succeed(as("CHR POS REF ALT P", fmt::format("if (pos % 3) print c, pos, a, b, p; else {{ {} }}", indel))),
              expected)
        << indel;
  }
  const auto n_matched = [&](const std::string& awk) {
    return parse_rows(succeed(as("CHR POS REF ALT P", awk))).at(0).number("matched");
  };
  EXPECT_LT(n_matched(R"(if (pos % 3) print c, pos, a, b, p; else print c, pos, "AT", "A", p)"), 400);
  EXPECT_EQ(n_matched(R"(if (pos % 3) print c, pos, b, a, p; else print c, pos, "AT", "A", p)"), 500);
  EXPECT_EQ(succeed(as("SNP P", "print id, p")), expected);
}

TEST_F(Enrich, PlinksCodesForXyAndMt) {
  succeed(
      R"(awk '$1 == 21 { $1 = "chr25" } $1 == 22 { $1 = 26; $4 = NR } 1' genotypes.bim >b; mv b genotypes.bim; rm -r run)");
  succeed(job("--bfile genotypes"));
  EXPECT_EQ(succeed("composcan merge run --out - | cut -f 1 | uniq | tail -n 3 | xargs"), "20 23 25\n");
  const std::string plink =
      R"(awk 'NR == 1 { print "CHR SNP BP P" } { print $1, $2, $4, NR % 97 / 96 }' genotypes.bim >p; )";
  EXPECT_EQ(succeed(plink + kCommand + "p"), succeed(plink + kCommand + "p --id-col SNP"));
  succeed("sed -i 's/^20/29/' genotypes.bim");
  EXPECT_THAT(fail(job("--bfile genotypes", "cattle")), HasSubstr("no human genome"));
}

}  // namespace
}  // namespace composcan::test
