// What every format must do alike: parts, regions, resuming and truncation.

#include "support/error.h"
#include "support/parallel.h"
#include "tests/io/genotype_reading.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

class EveryFormat : public ScratchTest, public ::testing::WithParamInterface<std::string> {
 protected:
  io::GenotypeSource make(int n_samples, int n_variants) {
    const std::string name = GetParam();
    const std::string format = name.ends_with("bgen") ? "bgen" : name.ends_with("bed") ? "bed" : "vcf";
    succeed(fmt::format("composcan simulate --out . --samples {} --variants {} --format {} --missing-rate 0.01",
                        n_samples, n_variants, format));
    if (format == "vcf") {
      succeed(
          "gzip -dc genotypes.vcf.gz >plain.vcf; gzip -1 <plain.vcf >ordinary.vcf.gz; bgzip <plain.vcf "
          ">unindexed.vcf.gz;"
          "bcftools view -Ob -o indexed.bcf plain.vcf; bcftools index -f indexed.bcf");
    }
    return source_of(path(name));
  }

  static void expect_same(std::vector<ReadVariant> actual, const std::vector<ReadVariant>& expected) {
    std::ranges::sort(actual, {}, [](const ReadVariant& variant) { return std::stoi(variant.id.substr(3)); });
    EXPECT_TRUE(std::ranges::equal(actual, expected, &ReadVariant::same_calls))
        << actual.size() << " against " << expected.size();
  }
};

// 4,000 samples make lines that are longer than a BGZF block.
TEST_P(EveryFormat, PartsHoldEveryRecordOnce) {
  for (const auto& [n_samples, n_variants] : {std::pair(20, 1200), {4000, 12}}) {
    const io::GenotypeSource source = make(n_samples, n_variants);
    const std::vector<ReadVariant> all = read_variants(source, {}, {7, 3});
    ASSERT_EQ(all.size(), n_variants);
    for (const std::uint32_t n_parts : {2, 7, 40}) {
      std::vector<ReadVariant> joined;
      for (std::uint32_t part = 1; part <= n_parts; ++part) {
        set_thread_count(static_cast<int>(1 + part % 2));  // jobs of one run need not agree on this
        const auto variants = read_variants(source, {.part = part, .n_parts = n_parts, .records_per_block = 3}, {7, 3});
        EXPECT_LT(variants.size(), 0.8 * n_variants);
        joined.insert(joined.end(), variants.begin(), variants.end());
      }
      expect_same(joined, all);
    }
  }
}

TEST_P(EveryFormat, RegionsAndResumingGiveTheSameRecords) {
  const io::GenotypeSource source = make(20, 1500);
  const io::Selection regions{.regions = {{"2", 50'000'000, 150'000'000}, {"3"}, {"22"}, {"unknown"}},
                              .records_per_block = 50};
  std::vector<ReadVariant> inside = read_variants(source);
  std::erase_if(inside, [&](const ReadVariant& v) {
    return !regions.covers({.chromosome = v.chromosome, .position = v.position});
  });
  ASSERT_GT(inside.size(), 100);
  expect_same(read_variants(source, regions), inside);

  for (io::Selection selection : {regions, io::Selection{.part = 2, .n_parts = 2, .records_per_block = 50}}) {
    const std::vector<ReadVariant> all = read_variants(source, selection);
    selection.resume_from = all.front().block_end;
    const auto rest = std::ranges::upper_bound(all, selection.resume_from, {}, &ReadVariant::block_end);
    ASSERT_NE(rest, all.end());
    const std::vector<ReadVariant> resumed = read_variants(source, selection);
    expect_same(resumed, {rest, all.end()});
    EXPECT_TRUE(
        std::ranges::equal(resumed, std::span(rest, all.end()), {}, &ReadVariant::block_end, &ReadVariant::block_end));
  }
}

// Plain text that is cut at a line end is a sound file, and no reader could know.
TEST_P(EveryFormat, ACutAtAnyByteIsAnError) {
  const io::GenotypeSource source = make(8, 6);
  const std::string bytes = read_file(source.path);
  for (std::size_t size = bytes.size(); size-- > 0;) {
    if (GetParam() == "plain.vcf" && size > 0 && (bytes[size - 1] == '\n' || size % 5 != 0)) continue;
    std::filesystem::resize_file(source.path, size);
    EXPECT_THROW(static_cast<void>(read_variants(source)), Error) << size << " of " << bytes.size();
  }
}

INSTANTIATE_TEST_SUITE_P(Files, EveryFormat,
                         ::testing::Values("genotypes.vcf.gz", "unindexed.vcf.gz", "ordinary.vcf.gz", "plain.vcf",
                                           "indexed.bcf", "genotypes.bgen", "genotypes.bed"));

}  // namespace
}  // namespace composcan::test
