#include "engine/variants/matching.h"

#include <fmt/core.h>

#include "engine/variants/variant_list.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using engine::Conventions;
using engine::Fit;
using engine::VariantKey;

VariantKey key(std::uint32_t position, const char* other, const char* effect, float frequency = 0.45F) {
  return {position, {other, effect}, frequency};
}

// From twenty variants that the first source writes as A>G.
Conventions learnt(const char* other, const char* effect) {
  Conventions conventions;
  for (int v = 0; v < 20; ++v) conventions.learn_from(key(1, "A", "G"), key(1, other, effect));
  return conventions;
}

// "+" or "-" for the sign that the second record's effect gets, "?" if its strand is in doubt, and "" for no match.
std::string sign(const Conventions& conventions, const VariantKey& first, const VariantKey& second) {
  const engine::Match match = conventions.match(first, second);
  return match.fit == Fit::none ? "" : match.fit == Fit::doubtful ? "?" : match.flipped ? "-" : "+";
}

TEST(Matching, SnvsInAnyCaseOrderStrandAndPadding) {
  for (const auto& [second, expected] : {std::pair(key(100, "a", "c"), "+"),
                                         {key(100, "C", "A"), "-"},
                                         {key(100, "T", "G"), "+"},
                                         {key(100, "G", "T"), "-"},
                                         {key(100, "ATT", "CTT"), "+"},
                                         {key(98, "GGCT", "GGAT"), "-"},
                                         {key(100, "A", "G"), ""},
                                         {key(101, "A", "C"), ""},
                                         {key(100, "A", "AC"), ""}})
    EXPECT_EQ(sign(Conventions(), key(100, "A", "C"), second), expected) << second.position;
}

TEST(Matching, IndelsInEverySpelling) {
  int row = 0;
  for (const auto& [second, expected] : {std::pair(key(100, "AT", "ATT"), "+"),
                                         {key(99, "CA", "CAT"), "+"},
                                         {key(100, "-", "T"), "+"},
                                         {key(101, "-", "t"), "+"},
                                         {key(100, "D", "I"), "+"},
                                         {key(100, "I", "D"), "-"},
                                         {key(100, "R", "I"), "+"},
                                         {key(102, "-", "T"), ""},
                                         {key(101, "A", "AT"), ""},
                                         {key(100, "A", "AA"), ""},
                                         {key(100, "A", "ATT"), ""},
                                         {key(100, "A", "<INS>"), ""}})
    EXPECT_EQ(sign(learnt("A", "G"), key(100, "A", "AT"), second), expected) << "row " << row++;
}

TEST(Matching, AMirroredIndelIsAnotherVariantWhereTheReferenceComesFirst) {
  const VariantKey insertion = key(100, "A", "AT", 0.2F);
  EXPECT_EQ(sign(learnt("A", "G"), insertion, key(100, "AT", "A", 0.3F)), "");
  EXPECT_EQ(sign(learnt("A", "G"), insertion, key(100, "AT", "A", 0.79F)), "-");
  EXPECT_EQ(sign(learnt("G", "A"), insertion, key(100, "AT", "A", 0.7F)), "-");
  EXPECT_EQ(sign(learnt("G", "A"), insertion, key(100, "A", "AT", 0.7F)), "");
  EXPECT_EQ(sign(Conventions(), insertion, key(100, "AT", "A", 0.7F)), "-");
  EXPECT_EQ(sign(Conventions(), insertion, key(100, "AT", "A", 0.3F)), "");
}

TEST(Matching, PalindromesFollowTheirStudysStrand) {
  const VariantKey common = key(100, "A", "T", 0.45F);
  const VariantKey rare = key(100, "A", "T", 0.1F);
  EXPECT_EQ(sign(learnt("A", "G"), common, common), "+");
  EXPECT_EQ(sign(learnt("T", "C"), common, key(100, "T", "A", 0.42F)), "+");
  EXPECT_EQ(sign(learnt("A", "G"), rare, key(100, "A", "T", 0.9F)), "?");

  Conventions mixed = learnt("A", "G");
  mixed.learn_from(key(1, "A", "G"), key(1, "T", "C"));
  EXPECT_EQ(sign(mixed, common, common), "?");
  EXPECT_EQ(sign(mixed, rare, key(100, "A", "T", 0.9F)), "-");
  // Once frequencies have misled at a plain SNV, they settle nothing.
  mixed.learn_from(key(1, "A", "G", 0.2F), key(1, "A", "G", 0.8F));
  EXPECT_EQ(sign(mixed, rare, key(100, "A", "T", 0.9F)), "?");

  Conventions half_repaired = learnt("A", "G");
  for (int v = 0; v < 20; ++v) half_repaired.learn_from(rare, key(100, "A", "T", v % 2 == 0 ? 0.1F : 0.9F));
  EXPECT_EQ(sign(half_repaired, common, common), "?");
}

TEST(Matching, NamesOfChromosomes) {
  for (const auto& [name, expected] : {std::pair("chr01", "1"),
                                       {"NC_000001.11", "1"},
                                       {"CM000684.2", "22"},
                                       {"NC_060947.1", "23"},
                                       {"NC_000024", "24"},
                                       {"NC_012920.1", "25"},
                                       {"chrM", "25"},
                                       {"NC_000025.1", "NC_000025.1"},
                                       {"NT_187361.1", "NT_187361.1"}})
    EXPECT_EQ(io::Karyotype().of_genotypes(name), expected);
  EXPECT_EQ(io::Karyotype{19}.standard("NC_000086.8"), "X");
  EXPECT_EQ(io::Karyotype{.accessions = false}.of_genotypes("NC_000001.11"), "NC_000001.11");
}

TEST(Matching, NamesOfVariants) {
  const auto names = [](const std::string& name, const io::Variant& variant) {
    return engine::VariantName(name, {}).contains(variant);
  };
  const io::Variant listed{"23", false, 500, "rs10;rs999", "G", "A"};
  for (const char* name : {"rs10", "rs999", "rs5,rs999", "rs10;rs999", "X:500", "chrX_500", "23:500:A:G", "x:500:g:a",
                           "chrX_500_T_C_b38", "X-500-A-G", "X:500_A/G", "NC_000023.11:500", "NC_000023.11_500_A_G"})
    EXPECT_TRUE(names(name, listed)) << name;
  for (const char* name : {"rs1", ".", "X:501", "1:500", "X:500:A:C", "X:500-600", "X_500_A_AG"})
    EXPECT_FALSE(names(name, listed)) << name;

  EXPECT_TRUE(names("scaffold_12_500_A_G", {"scaffold_12", false, 500, "rs1", "G", "A"}));
  EXPECT_TRUE(names("1:499:CAT:CATT", {"1", false, 500, "rs1", "AT", "A"}));
  EXPECT_FALSE(names("1:500:AT:A", {"1", false, 500, "rs1", "AT", "A"}));
  EXPECT_TRUE(names("chr1_500_AT_A", {"1", false, 500, "1:500:AT:A", "AT", "A"}));
  EXPECT_FALSE(names("2:7:C:A,T", {"1", false, 500, "1:500:A:G,T", "G", "A"}));
  // The IDs are from before a liftover.
  EXPECT_TRUE(names("1:400", {"1", false, 500, "1:400", "G", "A"}));
  EXPECT_FALSE(names("1:500", {"1", false, 500, "1:400", "G", "A"}));
}

}  // namespace
}  // namespace composcan::test
