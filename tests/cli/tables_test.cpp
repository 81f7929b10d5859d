// Tables as people really save them give the same result as a clean one, or a message that names the cause.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

class Compositions : public StudyTest {
 protected:
  static constexpr const char* kCommand = "composcan distance --metric euclidean --composition in.txt ";

  std::string distances(const std::string& table, const std::string& flags = "") {
    write("in.txt", table);
    return succeed(kCommand + flags);
  }
  std::string refusal(const std::string& table, const std::string& flags = "") {
    write("in.txt", table);
    return fail(kCommand + flags);
  }

  std::string expected = distances(
      "id\tT cells\tB cells\tNK\n007\t0.5\t0.25\t0.25\n100000\t0.125\t0.875\t0\nc\t0\t0.5\t0.5\nd\t0.25\t0.25\t0.5\n");
};

TEST_F(Compositions, SeparatorsQuotesAndLineEnds) {
  for (const char* table :
       {"\xEF\xBB\xBF\"\",\"T cells\",\"B "
        "cells\",\"NK\"\r\n\"007\",0.5,0.25,0.25\r\n\"100000\",0.125,0.875,0\r\n\"c\",0,.5,5e-1\r\n\"d\",0.25,0.25,0.5",
        "sep=;\nResults;;;;\n\n;;;;\nid;T cells;B "
        "cells;NK;\n007;0,5;0,25;0,25;\n100000;0,125;0,875;0;\nc;0;0,5;0,5;\nd;0,25;0,25;0,5;\nTotal;1;2;1;\n;;;;\n",
        "\"T cells\" \"B cells\" NK\n007   0,5 0,25 0,25\n 100000 0,125 0,875 0\nc 0 0,5 0,5\nd 0,25 0,25 0,5\n",
        "My four word title\rT cells\tB "
        "cells\tNK\r007\t50\t25\t25\r100000\t12.5\t87.5\t0\rc\t0\t50\t50\rd\t25\t25\t50\r",
        ",id,T,B,NK,note\n1,007, 50% "
        ",25%,25%,\"a,\nb\"\n2,100000,12.5%,87.5%,0%,x\n3,c,0%,50%,50%,\n4,d,25%,25%,50%,\"5\"\"\"\n"}) {
    EXPECT_EQ(distances(table), expected) << table;
  }
  EXPECT_EQ(succeed("gzip <in.txt >z; mv z in.txt; " + std::string(kCommand)), expected);
}

TEST_F(Compositions, LayoutsOfDeconvolutionAndSingleCellTools) {
  for (const char* table :
       {"Mixture,CancerType,T,B,NK,P-value,Pearson "
        "Correlation,RMSE,Absolute.score..sig.score.\n007,COAD,1,0.5,0.5,0,-0.1,1,2\n"
        "100000,COAD,0.5,3.5,0,0,0.2,1,4\nc,READ,0,0.25,0.25,0,0.2,1,0.5\nd,READ,0.25,0.25,0.5,9999,0.2,1,1\n",
        "cell_type\t007\t100000\tc\td\nT\t2\t1\t0\t1\nB\t1\t7\t1\t1\nNK\t1\t0\t1\t2\n",
        "\t007\t100000\tc\td\nT-cells\t.2\t.1\t0\t.1\nB-cells\t.1\t.7\t.1\t.1\nNK\t.1\t0\t.1\t.2\nImmuneScore\t.3\t."
        "4\t.5\t.6\n",
        "x\t007\t100000\tc\td\nT\t0.5\t0.125\t0\t0.25\nB\t0.25\t0.875\t0.5\t0.25\nNK\t0.25\t0\t0.5\t0.5\n",
        "\"\",\"Var1\",\"Var2\",\"Freq\"\n1,007,T,2\n2,100000,T,1\n3,c,T,0\n4,d,T,1\n5,007,B,1\n6,100000,B,7\n7,c,B,"
        "1\n8,d,B,1\n9,007,NK,1\n10,c,NK,1\n11,d,NK,2\n"}) {
    EXPECT_EQ(distances(table), expected) << table;
  }
}

TEST_F(Compositions, WhatIsAmbiguousOrWrongIsNamed) {
  for (const auto& [table, cause] : std::vector<std::pair<std::string, std::string>>{
           {"id,T,B,purity\na,0.5,0.5,0.7\nb,0.1,0.9,0.3\n", "column 'purity': without it the rows sum to 1"},
           {"id,u,T,B,v\na,50,0.5,0.5,1\nb,61,0.1,0.9,2\n", "column 'u', 'v': without them"},
           {"id,T,B,u\na,5,6,11\nb,1,90,91\n", "column 'u': it is the sum of the others"},
           {"id,T,B\na,0,0\nb,0.1,0.9\n", "sample 'a': every cell type that is analysed is 0"},
           {"id,T,B\na,NA,1\nb,0.1,0.9\n", "sample 'a': 'T' is missing"},
           {"id,T,B\na,-0.1,1.1\nb,0.1,0.9\n", "line 2, column 'T': -0.1 is negative"},
           {"id,T,B\na,0.5,0.5\na,0.1,0.9\n", "'a' is there twice"},
           {"id,T,B\na,0.5,0.5\nb,0.1\nc,0.1,0.9\n", "line 3: 2 fields"},
           {"id,T,B\na,0.5,0.5\nb,low,0.9\nc,0.1,0.9\n", "line 3, column 'T': 'low' is not a number"},
           {"id,T,B\na,\"1,234\",5\nb,3,4\n", "thousands separator"},
           {"id;T;B\na;1.234;5\nb;3;4\n", "thousands separator"},
           {"id,T,B\n\"a,0.5,0.5\nb,0.1,0.9\nc,0.1,0.9\n", "line 2: a quote opens"},
           {"a,0.5,0.4\nb,0.1,0.9\nc,0.2,0.8\n", "holds values, not names"},
           {"id,a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "Give it with --distance"},
           {"PK\x03\x04 sheet", "Save the sheet as CSV"},
           {std::string("\xFF\xFEi\0d\0", 6), "Save it as CSV UTF-8"},
           {"", "empty"}}) {
    EXPECT_THAT(refusal(table), AllOf(HasSubstr("in.txt"), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal("id,T.cells.CD8,Neurons\na,0.5,0.5\nb,0.1,0.9\n", "--tree lm22"),
              HasSubstr("'Neurons' is on no node"));
}

TEST_F(Compositions, LayoutsOfMicrobiomeTools) {
  for (const char* table :
       {"# Constructed from biom file\n#OTU ID\t007\t100000\tc\td\ttaxonomy\nu\t2\t1\t0\t1\tk__A; "
        "p__B\nv\t1\t7\t1\t1\tk__A\nw\t1\t0\t1\t2\tk__C\n",
        "label\tGroup\tnumOtus\tu\tv\tw\n0.03\t007\t3\t2\t1\t1\n0.03\t100000\t3\t1\t7\t0\n0.03\tc\t3\t0\t1\t1\n0."
        "03\td\t3\t1\t1\t2\n",
        "clade_name\tNCBI_tax_id\t007\t100000\tc\td\nk__A\t2\t100\t100\t100\t100\nk__A|p__u\t2|1\t75\t100\t50\t50\n"
        "k__A|p__u|c__1\t2|1|5\t50\t12.5\t0\t25\nk__A|p__u|c__10\t2|1|6\t25\t87.5\t50\t25\nk__A|p__w\t2|"
        "8\t25\t0\t9\t9\nk__A|p__v_unclassified\t2|"
        "7\t25\t0\t50\t50\n"}) {
    EXPECT_EQ(distances(table), expected) << table;
  }
}

TEST_F(Compositions, MetadataAmongCountsIsNamed) {
  EXPECT_THAT(refusal("id,T,B,Purity\na,500,61,70\nb,10,900,55\n"), HasSubstr("column 'Purity': by its name"));
  const std::string table = "id,T,B,NK,dose\na,500,61,3,70.5\nb,10,900,40,55\n";
  EXPECT_THAT(refusal(table), HasSubstr("column 'dose': it has fractions"));
  EXPECT_EQ(distances(table, "--drop-columns dose"), distances("id,T,B,NK\na,500,61,3\nb,10,900,40\n"));
  EXPECT_THAT(refusal("cell,nCount_RNA,percent.mt,donor\nAAC,900,2.5,a\nAAG,1200,4,a\n"),
              HasSubstr("a row for each cell"));
}

TEST_F(Compositions, SolverTracesAreZerosAndSupportValuesAreNoNames) {
  write("zero.csv", "id,T,B,NK\na,0.5,0.5,0\nb,0.1,0.6,0.3\n");
  EXPECT_EQ(succeed("sed 's/,0$/,3e-19/' zero.csv >trace.csv; composcan distance --composition trace.csv"),
            succeed("composcan distance --composition zero.csv"));
  write("otus.csv", "sample,7,90,100\na,0.5,0.5,0\nb,0.1,0.6,0.3\n");
  write("plain.nwk", "((7:1,90:2):1,100:1);");
  write("supports.nwk", "((7:1,90:2)100:1,100:1)90;");
  EXPECT_EQ(succeed("composcan distance --composition otus.csv --tree supports.nwk"),
            succeed("composcan distance --composition otus.csv --tree plain.nwk"));
}

TEST_F(Compositions, CountsGetTheirOwnPseudocountAndThinSamplesCanGo) {
  write("in.txt", "id,T,B\na,0,200\nb,1,200\nc,2,3\n");
  const std::vector<Row> rows = parse_rows(succeed("composcan distance --composition in.txt --min-cells 10"));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].number("b"), 0);
}

class ScanTables : public StudyTest {
 protected:
  ScanTables() {
    simulate("--samples 30 --variants 60 --format bed");
    succeed("composcan distance --composition composition.tsv --out d.tsv");
    expected = scan("--bfile genotypes --distance d.tsv --covar covariates.tsv");
  }

  // The filter turns the clean file into in.txt.
  std::string with_matrix(const std::string& filter, const std::string& flags = "") {
    return fmt::format(
        "({}) <d.tsv >in.txt; rm -rf run; composcan gwas --bfile genotypes --distance in.txt --covar covariates.tsv "
        "--out run {}\n",
        filter, flags);
  }
  std::string with_covariates(const std::string& filter, const std::string& flags = "") {
    return fmt::format(
        "({}) <covariates.tsv >in.txt; rm -rf run; composcan gwas --bfile genotypes --distance d.tsv --covar in.txt "
        "--out run {}\n",
        filter, flags);
  }
  void expect_as_clean(const std::string& command) {
    SCOPED_TRACE(command);
    succeed(command);
    expect_same_p(merged(), expected, 1e-4);
  }

  std::string expected;
};

TEST_F(ScanTables, MatrixLayouts) {
  expect_as_clean(with_matrix(R"(sed '1s/^sample\t//; 1s/S/X./g')"));
  expect_as_clean(with_matrix(R"(sed '1s/.*/   30/' | tr '\t' ' ' | sed '2,$s/ /\n  /12')"));
  expect_as_clean(with_matrix(R"(awk 'NR == 1 { print 30; next } { NF = NR - 1 } 1')"));
  expect_as_clean(with_matrix(R"(tr '.\t' ',;')"));
  expect_as_clean(with_matrix("cut -f 2-"));
  expect_as_clean("cut -f 1 d.tsv >ids; " + with_matrix("tail -n +2 | cut -f 2-", "--distance-ids ids"));
  expect_as_clean(with_matrix(R"(awk -v OFS='\t' -v CONVFMT=%.14g 'NR == 3 { $2 += 1e-10 } 1')"));
}

TEST_F(ScanTables, MatrixFaultsNameTheCell) {
  EXPECT_THAT(fail(with_matrix(R"(awk -v OFS='\t' 'NR == 3 { $2 += 1 } 1')")),
              HasSubstr("asymmetric: row 'S00002', column 'S00001'"));
  EXPECT_THAT(fail(with_matrix(R"(awk -v OFS='\t' 'NR == 5 { $9 = "NaN" } 1')")),
              HasSubstr("row 'S00004', column 'S00008': 'NaN' is no distance"));
  EXPECT_THAT(fail(with_matrix("echo 90000; echo a; echo b 1")), HasSubstr("it has 2 rows"));
  EXPECT_THAT(fail(with_matrix("sed '2s/\\t0/\\tNA/'")), HasSubstr("column 'S00001': 'NA' is no distance"));
  EXPECT_THAT(fail(with_matrix("sed 20q")), HasSubstr("it has 19 rows"));
  EXPECT_THAT(fail(with_matrix("tail -n +2 | cut -f 2-")), HasSubstr("--distance-ids"));
  EXPECT_THAT(fail(with_matrix("cat composition.tsv")), HasSubstr("--composition"));
  EXPECT_THAT(fail(with_matrix("echo 99999999; echo a; echo b 1")), HasSubstr("beyond the limit"));
  EXPECT_THAT(fail(with_matrix(R"(printf '"a\nb\n')")), HasSubstr("no distance matrix"));
}

TEST_F(ScanTables, CovariateCodings) {
  expect_as_clean(with_covariates(R"(sed '1s/^/#FID /; 2,$s/^/0 /; 3s/male/MALE /')"));
  expect_as_clean(with_covariates(R"(sed 's/female/7/; s/male/3/')", "--categorical sex"));
  expect_as_clean(with_covariates(
      R"(tr '\t' ' ' | awk '{ print $0, (NR == 1 ? "is_male is_female site" : ($3 == "male") " " ($3 != "male") " Oslo") }')"));
  EXPECT_THAT(read_file(path("run/run.json")),
              AllOf(HasSubstr("'is_female' dropped: collinear"), HasSubstr("'site' dropped: constant")));
  succeed(with_covariates(R"(sed '4s/\t[0-9.]*/\t/')"));
  EXPECT_THAT(read_file(path("run/run.json")), HasSubstr("1 samples dropped for a missing 'age'"));
  EXPECT_THAT(fail(with_covariates(R"(sed '4s/\t[0-9.]*/\told/')")),
              HasSubstr("line 4, column 'age': 'old' is not a number"));
  expect_as_clean(with_covariates("sed '2,9s/female/F/; 10,19s/male/male./'"));
  EXPECT_THAT(fail(with_covariates(R"(sed '2,21s/\t[0-9.]*/\told/')")), HasSubstr("'old' is not a number"));
  succeed(with_covariates(R"(sed '4s/\t[0-9.]*/\t-999/; 5s/\t[0-9.]*/\tunknown/')"));
  EXPECT_THAT(read_file(path("run/run.json")),
              HasSubstr("2 samples dropped for a missing 'age' (written as '-999', 'unknown')"));
  succeed(with_covariates("sed 's/female/2/; s/male/1/; 4,6s/\\t[12]\\t/\\t0\\t/'"));
  EXPECT_THAT(read_file(path("run/run.json")), HasSubstr("'sex': categorical, 3 levels"));
  EXPECT_THAT(fail(with_covariates("sed 4s/male/mael/")), HasSubstr("line 4, column 'sex'"));
  EXPECT_THAT(fail(with_covariates(R"(sed '4s/\t[0-9.]*/\t-9/')")), HasSubstr("PLINK's code"));
  EXPECT_THAT(fail(with_covariates(R"(sed '2,$s/\t[0-9.]*/& years/')")), HasSubstr("column 'age': it is text"));
}

TEST_F(ScanTables, FamiliesDuplicatesAndTranslatedNames) {
  succeed("mv genotypes.fam plain.fam; awk '{ $1 = \"F\" NR } 1' plain.fam >genotypes.fam");
  expect_as_clean(with_covariates(R"(awk 'NR > 1 { $1 = "F" (NR - 1) "_" $1 } 1')"));
  EXPECT_THAT(read_file(path("run/run.json")), HasSubstr("matched by FID_IID"));
  EXPECT_THAT(fail(with_covariates("sed 3p")), HasSubstr("'S00002' is there twice"));

  succeed("cut -f 1 d.tsv | sed 's/.*/tumour-&,&/' >map.csv");
  expect_as_clean(with_matrix("sed s/S0/tumour-S0/g", "--id-map map.csv"));
  EXPECT_THAT(fail("sed -i 's/,S00002/,S00001/' map.csv; " + with_matrix("sed s/S0/tumour-S0/g", "--id-map map.csv")),
              HasSubstr("is there twice"));

  // Everybody is child 1 of a family of their own.
  succeed(R"(awk '{ $1 = $2; $2 = 1 } 1' plain.fam >genotypes.fam; sed -i 's/S000../&_1/g' d.tsv)");
  expect_as_clean(with_covariates(R"(sed '1s/^/FID\t/; 2,$s/\t/\t1\t/')"));
}

TEST_F(ScanTables, ATitleWithAsManyFieldsAsTheTableIsNoHeader) {
  succeed(with_covariates("echo 'Cohort 2, March export'; cut -f 1,2 | tr '\\t' ,"));
  EXPECT_THAT(read_file(path("run/run.json")), HasSubstr("covariate 'age': numeric"));
}

TEST_F(ScanTables, OtherProgramsCodesAndHeaders) {
  expect_as_clean(with_covariates(R"(awk -v OFS='\t' '{ sub(/female/, 7); sub(/male/, 3); print }
      NR == 1 { for (i = 2; i <= NF; i++) $i = "numeric"; $1 = "#q2:types"; $3 = "categorical"; print }')"));
  EXPECT_THAT(read_file(path("run/run.json")), HasSubstr("'sex': categorical"));
  expect_as_clean(with_covariates(
      R"(awk -v OFS='\t' 'NR == 1 { h = $0; $1 = "#Name"; print; print; $1 = "#STRING"; print; $1 = "#1"; print; $0 = h } 1')"));
  EXPECT_THAT(fail(with_covariates(R"(awk -v OFS='\t' 'NR == 5 { $4 = -9 } 1')")), HasSubstr("PLINK's code"));
  succeed(with_covariates(R"(awk -v OFS='\t' 'NR > 1 { $4 = NR - 11 } 1')"));
  const std::string sites = R"(awk -v OFS='\t' 'NR > 1 { $4 = NR % 3 ? "Oslo" : "NONE" } 1')";
  EXPECT_THAT(fail(with_covariates(sites)), HasSubstr("plink2's code"));
  succeed(with_covariates(sites, "--categorical PC1"));
}

TEST_F(ScanTables, SamplesThatAreNotAnalysedChangeNothing) {
  succeed(
      R"(awk -F '\t' -v OFS='\t' 'NR > 1 { for (i = 2; i <= 23; i++) $i += 1e-3 } { NF = 23 } 1' composition.tsv >positive.tsv
             awk -v OFS='\t' '1; END { $1 = "outsider"; $2 += $3; $3 = 0; print }' positive.tsv >more.tsv)");
  EXPECT_EQ(scan("--bfile genotypes --composition more.tsv"), scan("--bfile genotypes --composition positive.tsv"));
}

}  // namespace
}  // namespace composcan::test
