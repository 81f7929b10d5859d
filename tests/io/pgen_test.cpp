// plink2 writes each .pgen from a VCF of ours, and we must read the same calls from both.
#include <set>

#include <fmt/format.h>

#include "io/bytes.h"
#include "io/genotypes/plink.h"
#include "support/random.h"
#include "tests/io/genotype_reading.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Pgen : public ScratchTest {
 protected:
  // `call` gives the text of a sample at a variant, and `n_alternates` that variant's ALT alleles.
  void convert(
      int n_samples, int n_variants, const std::string& format, const std::function<std::string(int, int)>& call,
      const std::function<int(int)>& n_alternates = [](int) { return 1; }) {
    std::string text = R"(##fileformat=VCFv4.3
##INFO=<ID=R2,Number=1,Type=Float,Description="">
##FORMAT=<ID=DS,Number=A,Type=Float,Description="">
##FORMAT=<ID=HDS,Number=.,Type=Float,Description="">
)";
    text += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
    for (int i = 0; i < n_samples; ++i) text += fmt::format("\ts{}", i);
    for (int v = 0; v < n_variants; ++v) {
      text += fmt::format("\n1\t{}\t.\tA\tC", v + 1);
      for (int k = 1; k < n_alternates(v); ++k) text += ",A" + std::string(k, 'T');
      text += "\t.\t.\tR2=0.5\t" + format;
      for (int i = 0; i < n_samples; ++i) text += '\t' + call(v, i);
    }
    write("in.vcf", text + '\n');
    succeed(fmt::format("plink2 --vcf in.vcf {} --make-pgen vzs --out in", format == "GT" ? "" : "dosage=HDS"));
    const io::InputFile file(path("in.pgen"));
    for (const io::PgenIndex::Entry& entry : io::PgenIndex(file, n_samples, n_variants, false).block(0))
      types.push_back(entry.type);
  }

  void expect_the_calls_of_the_vcf(const io::Selection& selection = {}) const {
    const std::vector<ReadVariant> expected = read_variants(source_of(path("in.vcf")), selection);
    const std::vector<ReadVariant> actual = read_variants(source_of(path("in.pgen")), selection);
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t v = 0; v < actual.size(); ++v) {
      ASSERT_EQ(actual[v].effect_allele, expected[v].effect_allele);
      ASSERT_EQ(actual[v].info, 0.5);
      ASSERT_THAT(actual[v].dosages, ::testing::Pointwise(::testing::FloatNear(1e-4F), expected[v].dosages)) << v;
    }
  }

  [[nodiscard]] std::set<int> kinds(int mask) const {
    std::set<int> found;
    for (const int type : types) found.insert(type & mask);
    return found;
  }

  int allele(double frequency) { return random.uniform() < frequency ? 1 : 0; }

  Random random{1};
  std::vector<int> types;
};

// Lists of samples change their width at 256 and at 65,536.
TEST_F(Pgen, EveryFormOfHardCalls) {
  for (const int n : {255, 256, 257, 3001, 65536}) {
    SCOPED_TRACE(n);
    std::vector<int> last(n);
    convert(n, 8, "GT", [&](int v, int i) {
      constexpr std::array kFrequencies{0.4, 0.4, 0.4, 0.01, 0.99, 0.1, 0.5, 0.3};
      const int fresh = allele(kFrequencies[v]) + allele(kFrequencies[v]);
      if (v == 0) last[i] = fresh;
      const int g = v > 2 || random.below(30) == 0 ? fresh : v == 2 ? 2 - last[i] : last[i];
      return random.uniform() < (v == 6 ? 0.97 : 0.003) ? "./." : std::array{"0/0", "0/1", "1/1"}[g];
    });
    expect_the_calls_of_the_vcf();
    expect_the_calls_of_the_vcf({.regions = {{"1", 3, 3}}});
  }
  EXPECT_THAT(kinds(7), ElementsAre(0, 1, 2, 3, 4, 6, 7));
}

TEST_F(Pgen, DosagesComeAfterPhases) {
  convert(700, 24, "GT:HDS", [&](int v, int) {
    const double share_uncertain = std::array{0.0, 0.01, 0.5, 1.0}[v % 4];
    const std::array alleles{allele(0.3), allele(0.3)};
    const double doubt = random.uniform() < share_uncertain ? 0.001 * static_cast<double>(1 + random.below(40)) : 0;
    if (v % 8 < 4 && random.below(100) == 0) return std::string("./.:.");
    return fmt::format("{}|{}:{:g},{:g}", alleles[0], alleles[1], std::abs(alleles[0] - doubt),
                       std::abs(alleles[1] - doubt / 2));
  });
  expect_the_calls_of_the_vcf();
  EXPECT_THAT(kinds(0x60), ElementsAre(0, 0x20, 0x40, 0x60));
  EXPECT_THAT(kinds(0x90), ::testing::Contains(0x90));
}

TEST_F(Pgen, OnlySomeCallsArePhased) {
  convert(300, 10, "GT:DS", [&](int, int) {
    const std::array alleles{allele(0.4), allele(0.4)};
    return fmt::format("{}{}{}:{:g}", alleles[0], "/|"[random.below(2)], alleles[1],
                       std::abs(alleles[0] + alleles[1] - 0.05 * allele(0.2)));
  });
  expect_the_calls_of_the_vcf();
  EXPECT_THAT(kinds(0x10), ElementsAre(0x10));
}

TEST_F(Pgen, EachAltAlleleHasItsCalls) {
  const auto n_alternates = [](int v) { return std::array{2, 3, 4, 5, 6, 16, 17, 18, 40}[v / 3]; };
  convert(
      900, 27, "GT",
      [&](int v, int) {
        const auto draw = [&] {
          return allele(std::array{0.0, 0.004, 0.3}[v % 3]) == 1 ? 1 + static_cast<int>(random.below(n_alternates(v)))
                                                                 : allele(0.5);
        };
        return random.below(100) == 0 ? "./." : fmt::format("{}|{}", draw(), draw());
      },
      n_alternates);
  expect_the_calls_of_the_vcf();
}

TEST_F(Pgen, TheIndexHasSeveralBlocks) {
  convert(9, 66'000, "GT", [&](int, int) { return fmt::format("{}/{}", allele(0.2), allele(0.2)); });
  expect_the_calls_of_the_vcf({.regions = {{"1", 65'000, 66'000}}});
}

TEST_F(Pgen, FixedWidthsAndListsWithoutHeaders) {
  write("in.psam", "f a 0 0 1 -9\nf b 0 0 2 -9\n");
  write("in.pvar", "1 x 0 5 C A\n");
  const auto read = [&](char mode, std::string_view record) {
    std::string bytes{'\x6c', '\x1b', mode};
    for (const std::uint32_t count : {1, 2}) io::append_bytes(bytes, count);
    return read_variants(source_of(write("in.pgen", (bytes + '\x40').append(record)))).at(0).dosages;
  };
  EXPECT_THAT(read(2, "\x0d"), ElementsAre(1, -1));
  EXPECT_THAT(read(3, std::string("\x0d\x00\x50\xff\xff", 5)), ElementsAre(1.25, -1));
  EXPECT_THAT(read(4, std::string("\x0d\x00\x50\xff\xff\x00\x00\x00\x80", 9)), ElementsAre(1.25, -1));
  EXPECT_THAT(error_of([&] { read(3, "\x0d"); }), HasSubstr("truncated"));
  write("in.psam", "#IID\na\n");
  EXPECT_THAT(error_of([&] { read(2, "\x0d"); }), HasSubstr("and the .psam 1"));
}

// One variant, at which two samples have 1 and 2 copies.
class PgenLists : public ScratchTest {
 protected:
  [[nodiscard]] std::string read(const char* psam, const char* pvar) const {
    write("in.psam", psam);
    write("in.pvar", pvar);
    const io::GenotypeSource source =
        source_of(write("in.pgen", std::string("\x6c\x1b\2\1\0\0\0\2\0\0\0\x40\x09", 13)));
    const std::vector<io::SampleId> samples = io::open_genotypes(source)->samples();
    const ReadVariant v = read_variants(source).at(0);
    return fmt::format("{} {}; {} {} {} {} {}", samples.at(0).individual, samples.at(1).individual, v.position, v.id,
                       v.other_allele, v.effect_allele, v.info);
  }
};

TEST_F(PgenLists, APvarIsReadAsItsSpecificationSays) {
  constexpr const char* kPsam = "#IID\na\nb\n";
  for (const char* pvar : {"#CHROM\tPOS\tID\tREF\tALT\tINFO\n1\t\t5 \tx\t A  C\tR2=0.5\n",
                           "##source=x\r\n#CHROM INFO ALT REF ID POS CM\r\n1 R2=0.5 C A x 5 0\r\n",
                           "#CHROM\tPOS\tID\tREF\tALT\tINFO\tFORMAT\ts\n1\t5\tx\tA\tC\tN=a b;R2=0.5\tGT\t0/1\n"})
    EXPECT_EQ(read(kPsam, pvar), "a b; 5 x A C 0.5") << pvar;
  for (const char* pvar :
       {"1 x 5 C A\n", "1 x 0 5 C A more\n", "#CHROM POS ID REF ALT FORMAT INFO\n1 5 x A C GT R2=1\n"})
    EXPECT_EQ(read(kPsam, pvar), "a b; 5 x A C nan") << pvar;
  EXPECT_THAT(error_of([&] { std::ignore = read(kPsam, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\n1\t5\t\tA\tC\t9\n"); }),
              HasSubstr("variant 1: expected"));
}

TEST_F(PgenLists, APsamIsReadAsItsSpecificationSays) {
  constexpr const char* kPvar = "1 x 5 C A\n";
  for (const char* psam :
       {"#IID\tSEX\na\t1\tmore\nNA \t2\n", "##x\n#FID IID SID\nf a 1\nf NA 1 more\n", "f a 0 0 1\nf NA 0 0 2\n"})
    EXPECT_THAT(read(psam, kPvar), ::testing::StartsWith("a NA;")) << psam;
  EXPECT_THAT(error_of([&] { std::ignore = read("#IID SEX\na 1\nb\n", kPvar); }), HasSubstr("line 3: 1 fields"));
}

}  // namespace
}  // namespace composcan::test
