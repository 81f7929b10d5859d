#include "io/genes.h"

#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using ::testing::HasSubstr;
using GeneFile = ScratchTest;

constexpr const char* kGencode =
    "##description: evidence-based annotation of the human genome (GRCh38), version 44\n"
    "chr1\tHAVANA\tgene\t100\t900\t.\t+\t.\tgene_id \"G1.5\"; gene_type \"lncRNA\"; gene_name \"LONG\";\n"
    "chr1\tHAVANA\texon\t5000\t5100\t.\t+\t.\tgene_id \"G1.5\"; gene_name \"LONG\";\n"
    "chr1\tHAVANA\tgene\t400\t600\t.\t-\t.\tgene_id \"G2.1\"; gene_type \"protein_coding\"; gene_name \"A;B\";\n"
    "chrX\tHAVANA\tgene\t10\t20\t.\t+\t.\tgene_id \"G3\"; gene_type \"protein_coding\";\n";

constexpr const char* kEnsembl =
    "##gff-version 3\r\n#!genome-build GRCh38.p14\r\n"
    "1\thavana\tncRNA_gene\t100\t900\t.\t+\t.\tID=gene:G1;Name=LONG;biotype=lncRNA;gene_id=G1\r\n###\r\n"
    "1\thavana\tgene\t400\t600\t.\t-\t.\tID=gene:G2;Name=A%3BB;biotype=protein_coding;gene_id=G2\r\n"
    "X\thavana\tgene\t10\t20\t.\t+\t.\tID=gene:G3;biotype=protein_coding;gene_id=G3\r\n##FASTA\r\n>1\r\nACGT\r\n";

constexpr const char* kNcbi =
    "NC_000001.11\tRefSeq\tgene\t100\t900\t.\t+\t.\tID=gene-LONG;Name=LONG;gene_biotype=lncRNA\n"
    "NC_000001.11\tRefSeq\tgene\t400\t600\t.\t-\t.\tID=gene-AB;Name=A%3BB;gene_biotype=protein_coding\n"
    "NC_999999.1\tRefSeq\tregion\t1\t99\t.\t+\t.\tID=r;chromosome=X;genome=chromosome\n"
    "NC_999999.1\tRefSeq\tgene\t10\t20\t.\t+\t.\tID=gene-G3;Name=G3\n";

// The same name may stand for copies that lie far apart.
constexpr const char* kUcsc =
    "chr1\thg38_refGene\texon\t100\t200\t.\t+\t.\tgene_id \"LONG\"; transcript_id \"NR_1\";\n"
    "chr1\thg38_refGene\texon\t800\t850\t.\t+\t.\tgene_id \"LONG\"; transcript_id \"NR_1\";\n"
    "chr1\thg38_refGene\ttranscript\t750\t900\t.\t+\t.\tgene_id \"LONG\"; transcript_id \"NR_2\";\n"
    "chr1\thg38_refGene\tCDS\t400\t600\t.\t-\t.\tgene_id \"A;B\"; transcript_id \"NM_1\";\n"
    "chr1\thg38_refGene\tCDS\t90400\t90600\t.\t-\t.\tgene_id \"A;B\"; transcript_id \"NM_1_2\";\n"
    "chrX\thg38_refGene\texon\t10\t20\t.\t+\t.\tgene_id \"G3\"; transcript_id \"NM_3\";\n";

constexpr const char* kOlderEnsembl =
    "1\te\tlincRNA_gene\t100\t900\t.\t+\t.\tID=gene:G1;Name=LONG;biotype=lincRNA\n"
    "1\te\tpseudogene\t700\t950\t.\t+\t.\tID=transcript:T1;Parent=gene:G1;Name=LONG-001\n"
    "1\te\tgene\t400\t600\t.\t-\t.\tID=gene:G2;Name=A%3BB;biotype=protein_coding\n"
    "X\te\tprocessed_transcript\t10\t20\t.\t+\t.\tID=gene:G3;gene_id=G3\n";

TEST_F(GeneFile, EveryPublishersFileGivesTheSameGenes) {
  for (const char* text : {kGencode, kEnsembl, kNcbi, kUcsc, kOlderEnsembl}) {
    const io::Genes genes(write("genes", text), {}, "GRCh38");
    EXPECT_EQ(genes.nearest("1", 500)->name, "A;B");
    EXPECT_TRUE(genes.nearest("1", 500)->reverse);
    EXPECT_EQ(genes.nearest("1", 5050)->name, "LONG");
    EXPECT_EQ(genes.nearest("23", 1)->name, "G3");
    EXPECT_EQ(genes.nearest("2", 1), nullptr);
    EXPECT_EQ(genes.within("1", 700, 2000).size(), 1);
  }
}

TEST_F(GeneFile, IsCheckedAgainstTheScansChromosomes) {
  Log log;
  const io::Genes genes(write("genes", kGencode), {}, "");
  genes.check_against({{"1", 248'900'000}, {"17", 83'000'000}}, log);
  EXPECT_THAT(log.notes(), ::testing::ElementsAre(HasSubstr("no nearest gene: '17'")));
  EXPECT_THAT(error_of([&] { genes.check_against({{"1", 249'200'000}}, log); }), HasSubstr("the scan is on GRCh37"));
  const io::Genes of_mice(write("genes", std::string("#!genome-build GRCm39\n") + kOlderEnsembl), {}, "");
  EXPECT_THAT(error_of([&] { of_mice.check_against({{"1", 1}, {"22", 1}}, log); }), HasSubstr("another species"));
}

TEST_F(GeneFile, MistakesAreNamed) {
  Log log;
  const auto error = [&](const char* text, const std::string& build) {
    return error_of([&] { io::Genes(write("genes", text), {}, build).check_against({{"7", 1}}, log); });
  };
  for (const char* header :
       {"#!genome-build GRCm39", "#!genome-build T2T-CHM13v2.0", "##genome-build NCBI36", "#!genome-build ARS-UCD1.2"})
    EXPECT_THAT(error((header + std::string("\n") + kOlderEnsembl).c_str(), "GRCh37"), HasSubstr("its genes are on"));
  for (const char* text : {kNcbi, kUcsc}) EXPECT_THAT(error(text, "GRCh37"), HasSubstr("its genes are on GRCh38"));
  EXPECT_THAT(error(kGencode, "GRCh37"), HasSubstr("its genes are on GRCh38"));
  EXPECT_THAT(error(kGencode, ""), HasSubstr("no gene on the scan's chromosomes"));
  EXPECT_THAT(error("chr1\t100\t900\tLONG\n", ""), HasSubstr("line 1: it has 4 tab-separated fields"));
  EXPECT_THAT(error("1\t.\tgene\t9\t1\t.\t+\t.\tName=A\n", ""), HasSubstr("line 1: a gene needs"));
  EXPECT_THAT(error("1\t.\texon\t1\t9\t.\t+\t.\tName=A\n", ""), HasSubstr("no line of the type 'gene'"));
}

}  // namespace
}  // namespace composcan::test
