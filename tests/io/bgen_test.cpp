#include <cmath>

#include "io/bytes.h"
#include "io/compression.h"
#include "tests/io/genotype_reading.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

// A file of one variant and three samples, built from the specification.
struct OneVariant {
  unsigned layout = 2;
  unsigned compression = 0;
  unsigned bits = 8;
  bool phased = false;
  std::vector<std::string> alleles{"A", "G"};
  std::string flags{2, 2, 2};
  std::vector<double> probabilities;

  template <class Length>
  static void put(std::string& out, const std::string& text) {
    io::append_bytes(out, static_cast<Length>(text.size()));
    out += text;
  }

  [[nodiscard]] std::string data() const {
    std::string out;
    if (layout == 1) {
      for (const double p : probabilities) io::append_bytes(out, static_cast<std::uint16_t>(p * 32768));
      return out;
    }
    io::append_bytes(out, std::uint32_t{3});
    io::append_bytes(out, static_cast<std::uint16_t>(alleles.size()));
    out += std::string{1, 2} + flags + std::string{static_cast<char>(phased), static_cast<char>(bits)};
    std::size_t n_bits = 0;
    for (const double p : probabilities) {
      const auto value = std::llround(p * (std::ldexp(1, static_cast<int>(bits)) - 1));
      for (unsigned bit = 0; bit < bits; ++bit, ++n_bits) {
        if (n_bits % 8 == 0) out += '\0';
        out.back() = static_cast<char>(out.back() | (value >> bit & 1) << n_bits % 8);
      }
    }
    return out;
  }

  [[nodiscard]] std::string file() const {
    const std::string free_data = "free data";
    std::string out;
    for (const std::size_t field : {20 + free_data.size() + 5, 20 + free_data.size(), std::size_t{1}, std::size_t{3}}) {
      io::append_bytes(out, static_cast<std::uint32_t>(field));
    }
    out += "bgen" + free_data;
    io::append_bytes(out, compression | layout << 2);
    out += "xxxxx";  // filler before the first variant
    if (layout == 1) io::append_bytes(out, std::uint32_t{3});
    for (const char* text : {"id", "", "0X"}) put<std::uint16_t>(out, text);
    io::append_bytes(out, std::uint32_t{99});
    if (layout == 2) io::append_bytes(out, static_cast<std::uint16_t>(alleles.size()));
    for (const std::string& allele : alleles) put<std::uint32_t>(out, allele);
    std::string stored;
    if (layout == 2 && compression != 0) io::append_bytes(stored, static_cast<std::uint32_t>(data().size()));
    stored += compression == 0 ? data() : io::compress(compression == 1 ? io::Codec::zlib : io::Codec::zstd, data());
    layout == 1 && compression == 0 ? void(out += stored) : put<std::uint32_t>(out, stored);
    return out;
  }
};

class Bgen : public ScratchTest {
 protected:
  std::vector<ReadVariant> read(const std::string& bytes, bool ref_last = false) {
    return read_variants(
        {io::GenotypeFormat::bgen, write("one.bgen", bytes), write("one.sample", "ID\n0\na\nb\nc\n"), ref_last});
  }
};

TEST_F(Bgen, ReadsEveryBitDepthAndCompression) {
  for (unsigned bits = 1; bits <= 32; ++bits) {
    const auto variants = read(
        OneVariant{.compression = bits % 3, .bits = bits, .flags = "\2\x82\2", .probabilities = {0.3, 0.6, 0, 0, 0, 0}}
            .file());
    const auto rounding = static_cast<float>(1.5 / (std::ldexp(1, static_cast<int>(bits)) - 1) + 1e-7);
    EXPECT_THAT(variants.at(0).dosages, ElementsAre(FloatNear(0.8F, rounding), -1, 2)) << bits;
    EXPECT_EQ(variants[0].id + variants[0].chromosome + variants[0].effect_allele, "id23G");
  }
}

TEST_F(Bgen, ReadsLayoutOne) {
  for (const unsigned compression : {0, 1}) {
    const std::string file =
        OneVariant{.layout = 1, .compression = compression, .probabilities = {0.25, 0.5, 0.25, 0, 0, 0, 0, 0.5, 0.5}}
            .file();
    EXPECT_THAT(read(file).at(0).dosages, ElementsAre(1, -1, 1.5));
    EXPECT_THAT(read(file, true).at(0).dosages, ElementsAre(1, -1, 0.5));
  }
}

TEST_F(Bgen, TellsPhasedFromUnphasedAndCountsEitherAllele) {
  const std::string file = OneVariant{.phased = true, .probabilities = {1, 0, 1, 1, 0.2, 0}}.file();
  EXPECT_THAT(read(file).at(0).dosages, Pointwise(FloatNear(1e-6F), {1.0F, 0.0F, 1.8F}));
  EXPECT_THAT(read(file, true).at(0).dosages, Pointwise(FloatNear(1e-6F), {1.0F, 2.0F, 0.2F}));
  EXPECT_EQ(read(file, true).at(0).effect_allele, "A");
}

TEST_F(Bgen, ReadsHaploidSamplesAtAMultiAllelicSite) {
  const auto variants = read(
      OneVariant{.alleles = {"A", "C", "G"}, .flags = {2, 1, 2}, .probabilities = {0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0}}
          .file());
  EXPECT_THAT(variants.at(0).dosages, ElementsAre(1, 2, 0));
  EXPECT_THAT(variants.at(1).dosages, ElementsAre(1, 0, 2));
}

TEST_F(Bgen, RefusesSizesThatItsBytesCannotBack) {
  const std::string sound = OneVariant{.compression = 1, .probabilities = {1, 0, 1, 0, 1, 0}}.file();
  for (const auto& [offset, cause] : {std::pair<std::size_t, const char*>(12, "beyond the limit"),
                                      {8, "promises"},
                                      {sound.find('G') + 5, "more than the limit"}}) {
    std::string bytes = sound;
    bytes.replace(offset, 4, "\xff\xff\xff\x7f");
    EXPECT_THAT(error_of([&] { read(bytes); }), HasSubstr(cause));
  }
  EXPECT_THAT(error_of([&] { read(OneVariant{.probabilities = {1, 0}}.file()); }), HasSubstr("wrong length"));
  EXPECT_THAT(error_of([&] { static_cast<void>(read_variants(source_of(write("bare.bgen", sound)))); }),
              HasSubstr("--sample"));
}

using Bed = ScratchTest;

TEST_F(Bed, IgnoresPaddingAndKnowsPlinksChromosomeCodes) {
  write("p.fam", "f a 0 0 1 -9\nf b 0 0 2 -9\nf c 0 0 0 -9\nf d 0 0 0 -9\nf e 0 0 0 -9\n");
  write("p.bim", "25 x 0 1 A C\n26\tm\t0\t2\t0\tC\n");
  const auto variants = read_variants(source_of(write("p.bed", "\x6c\x1b\x01\xe4\x03\xff\x03")));
  EXPECT_THAT(variants.at(0).dosages, ElementsAre(2, -1, 1, 0, 0));
  EXPECT_EQ(variants.at(0).chromosome + variants.at(1).chromosome, "2325");
  EXPECT_EQ(variants.at(1).skipped, io::Untestable::no_alternate_allele);
  EXPECT_THAT(read_variants(source_of(path("p.bed")), {}, {2}).at(0).dosages, ElementsAre(1));
}

}  // namespace
}  // namespace composcan::test
