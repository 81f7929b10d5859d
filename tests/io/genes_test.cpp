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

TEST_F(GeneFile, GtfAndGff3GiveTheSameGenes) {
  for (const char* text : {kGencode, kEnsembl}) {
    const io::Genes genes(write("genes", text), {}, "GRCh38");
    EXPECT_EQ(genes.nearest("1", 500)->name, "A;B");
    EXPECT_TRUE(genes.nearest("1", 500)->reverse);
    EXPECT_EQ(genes.nearest("1", 5050)->name, "LONG");
    EXPECT_EQ(genes.nearest("23", 1)->name, "G3");
    EXPECT_EQ(genes.nearest("2", 1), nullptr);
    EXPECT_EQ(genes.within("1", 700, 2000).size(), 1);
  }
}

TEST_F(GeneFile, MistakesAreNamed) {
  const auto error = [&](const char* text, const std::string& build) {
    return error_of([&] { io::Genes(write("genes", text), {}, build).require_chromosomes({"7"}); });
  };
  EXPECT_THAT(error(kGencode, "GRCh37"), HasSubstr("its genes are on GRCh38"));
  EXPECT_THAT(error(kGencode, ""), HasSubstr("no gene on the scan's chromosomes"));
  EXPECT_THAT(error("chr1\t100\t900\tLONG\n", ""), HasSubstr("line 1: it has 4 tab-separated fields"));
  EXPECT_THAT(error("1\t.\tgene\t9\t1\t.\t+\t.\tName=A\n", ""), HasSubstr("line 1: a gene needs"));
  EXPECT_THAT(error("1\t.\texon\t1\t9\t.\t+\t.\tName=A\n", ""), HasSubstr("no line of the type 'gene'"));
}

}  // namespace
}  // namespace composcan::test
