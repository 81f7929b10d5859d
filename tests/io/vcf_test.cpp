#include <fmt/format.h>
#include <htslib/vcf.h>

#include "io/handle.h"
#include "tests/io/genotype_reading.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatEq;
using ::testing::HasSubstr;
using ::testing::Pointwise;

constexpr const char* kHeader = R"(##fileformat=VCFv4.2
##contig=<ID=chr1>
##INFO=<ID=R2,Number=1,Type=Float,Description="">
##INFO=<ID=ER2,Number=1,Type=Float,Description="">
##INFO=<ID=DR2,Number=A,Type=Float,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=DS,Number=A,Type=Float,Description="">
##FORMAT=<ID=HDS,Number=.,Type=Float,Description="">
##FORMAT=<ID=GP,Number=G,Type=Float,Description="">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO	FORMAT	a	b	c
)";

class Vcf : public ScratchTest {
 protected:
  // "ALT INFO FORMAT a b c", with spaces for tabs.
  std::filesystem::path write_record(std::string record) {
    std::ranges::replace(record, ' ', '\t');
    const std::size_t alt_end = record.find('\t');
    return write("one.vcf", fmt::format("{}chr1\t7\t.\tA\t{}\t.\t.{}\n", kHeader, record.substr(0, alt_end),
                                        record.substr(alt_end)));
  }

  // The text and its BCF must agree.
  std::vector<ReadVariant> read(const std::string& record) {
    std::vector<ReadVariant> text = read_variants(source_of(write_record(record)));
    succeed("bcftools view -Ob -o one.bcf one.vcf");
    EXPECT_TRUE(std::ranges::equal(text, read_variants(source_of(path("one.bcf"))),
                                   [](const ReadVariant& a, const ReadVariant& b) {
                                     return a.same_calls(b) && a.skipped == b.skipped &&
                                            a.ploidy_hidden == b.ploidy_hidden && !(a.info < b.info || a.info > b.info);
                                   }))
        << record;
    return text;
  }

  void expect_dosages(const std::string& record, const std::vector<float>& expected) {
    EXPECT_THAT(read(record).at(0).dosages, Pointwise(FloatEq(), expected)) << record;
  }
};

TEST_F(Vcf, PrefersDsThenHdsThenGpThenGtSampleBySample) {
  expect_dosages("C . GT:HDS:GP:DS 0|0:0.1,0.1:0.7,0.3,0:0.4 0|0:0.1,0.1:0.7,0.3,0:. 0|1:.:0.7,0.3,0:.",
                 {0.4F, 0.2F, 0.3F});
  expect_dosages("C . GT:DS 1/1 .:0.8 ./.", {2, 0.8F, -1});
  expect_dosages("C . GT 0/1 0/. 1|1", {1, -1, 2});
  expect_dosages("C . HDS 0,1 0.25,5e-1 .", {1, 0.75F, -1});
  expect_dosages("C . GP 0,0,1 6e-06,0.5,0.499994 0,0,0", {2, 1.499988F, -1});
  expect_dosages("C . GT:GP 0/1:30,0,45 0/0:1,0,0 1/1:50,20,0", {1, 0, 2});
}

TEST_F(Vcf, DoublesHaploidCallsWhereThePloidyShows) {
  expect_dosages("C . GT:DS 1:0.9 0/1:0.9 0:0", {1.8F, 0.9F, 0});
  expect_dosages("C . DS:HDS 0.9:0.9 0.9:0.4,0.5 0:0", {1.8F, 0.9F, 0});
  expect_dosages("C . GP 0.2,0.8 0.2,0.8,0 1,0", {1.6F, 0.8F, 0});
  expect_dosages("C . GT:DS 1:2 0/1:1 0:0.2", {2, 1, 0.2F});
  EXPECT_TRUE(read("C . DS 1 0.5 0")[0].ploidy_hidden);
}

TEST_F(Vcf, GivesEachAlternateAlleleItsOwnVariant) {
  const auto variants = read("C,G DR2=0.5,0.25 GT:DS:GP 2|0:0,1.02 1/2 .:.:0,0,0.5,0,0,0.5");
  ASSERT_EQ(variants.size(), 2);
  EXPECT_THAT(variants[0].dosages, ElementsAre(0, 1, 1));
  EXPECT_THAT(variants[1].dosages, ElementsAre(1.02F, 1, 1));
  EXPECT_EQ(variants[1].effect_allele + variants[1].chromosome, "G1");
  EXPECT_EQ(variants[1].info, 0.25F);
}

TEST_F(Vcf, MatchesQualityKeysWhole) { EXPECT_EQ(read("C ER2=0.1;R2=0.75 GT 0/0 0/0 0/1")[0].info, 0.75F); }

TEST_F(Vcf, SkipsUntestableRecordsWithTheirReason) {
  EXPECT_EQ(read(". . GT 0/0 0/0 0/0")[0].skipped, io::Untestable::no_alternate_allele);
  EXPECT_EQ(read("C . DP 1 2 3")[0].skipped, io::Untestable::no_genotypes);
  EXPECT_EQ(read("C . GT 0/0/1 0/0 0/1")[0].skipped, io::Untestable::polyploid);
  EXPECT_EQ(read("C . GT 0/2 0/0 0/1")[0].skipped, io::Untestable::invalid_dosage);
  EXPECT_EQ(read("C,G . DS 1 0 0")[1].skipped, io::Untestable::ds_count);
}

TEST_F(Vcf, NamesTheRecordThatIsCorrupt) {
  for (const auto& [record, cause] : {std::pair("C . GT:DS 0/0:abc 0/0:0 0/0:0", "'abc' is not a number"),
                                      {"C . GT 0/0 0/0", "2 samples, but the header names 3"},
                                      {"C . GT 0/0 0/0 0/0 0/0", "4 samples"},
                                      {"C . GT:DS 0/0:0:0 0/0 0/0:0", "more fields than FORMAT"}}) {
    const auto file = write_record(record);
    EXPECT_THAT(error_of([&] { static_cast<void>(read_variants(source_of(file))); }),
                AllOf(HasSubstr("one.vcf, the record at 'chr1:7'"), HasSubstr(cause)));
  }
}

TEST_F(Vcf, OurExtractorEqualsHtslibsParser) {
  succeed("composcan simulate --out s --samples 70 --variants 300 --missing-rate 0.02");
  const std::vector<ReadVariant> ours = read_variants(source_of(path("s/genotypes.vcf.gz")));
  const io::Handle<htsFile, hts_close> file(hts_open(path("s/genotypes.vcf.gz").c_str(), "r"));
  const io::Handle<bcf_hdr_t, bcf_hdr_destroy> header(bcf_hdr_read(file.get()));
  const io::Handle<bcf1_t, bcf_destroy> record(bcf_init());
  ASSERT_EQ(ours.size(), 300);
  for (const ReadVariant& variant : ours) {
    ASSERT_EQ(bcf_read(file.get(), header.get(), record.get()), 0);
    float* values = nullptr;
    int capacity = 0;
    ASSERT_EQ(bcf_get_format_float(header.get(), record.get(), "DS", &values, &capacity), 70);
    const io::Handle<float, std::free> owner(values);
    for (int i = 0; i < 70; ++i) ASSERT_EQ(variant.dosages[i], bcf_float_is_missing(values[i]) ? -1 : values[i]);
  }
}

}  // namespace
}  // namespace composcan::test
