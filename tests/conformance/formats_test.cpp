#include "io/chromosome.h"
#include "io/text.h"
#include "tests/io/genotype_reading.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

class FormatConformance : public ConformanceTest {
 protected:
  const std::vector<ReadVariant>& variants_of(const Row& row) {
    if (const auto known = files_.find(row.at("file")); known != files_.end()) return known->second;
    io::GenotypeSource source = source_of(path("data/formats/" + row.at("file")));
    if (source.format == io::GenotypeFormat::bgen) {
      std::string samples = "ID\n0\n";
      for (int i = 0; i < row.number("n_samples"); ++i) samples += "s" + std::to_string(i) + "\n";
      source.sample_file = write("any.sample", samples);
    }
    return files_[row.at("file")] = read_variants(source);
  }

  // The reference counts haploid samples once, and the A2 of a .bim.
  static void expect_dosages(const ReadVariant& variant, const Row& row) {
    double sum = 0;
    int n_missing = 0;
    for (std::size_t i = 0; i < variant.dosages.size(); ++i) {
      const double dosage = variant.dosages[i];
      n_missing += dosage == -1 ? 1 : 0;
      if (dosage != -1)
        sum += row.at("field") == "bed"                            ? 2 - dosage
               : !variant.ploidy.empty() && variant.ploidy[i] == 1 ? dosage / 2
                                                                   : dosage;
    }
    EXPECT_EQ(n_missing, row.number("n_missing"));
    // Layout 1's probabilities are rescaled to sum to 1 here, and not in the reference.
    EXPECT_NEAR(sum, row.number("sum_dosage_allele2"), row.at("file").ends_with("v11.bgen") ? 2e-3 : 1e-4);
  }

 private:
  std::map<std::string, std::vector<ReadVariant>> files_;
};

TEST_F(FormatConformance, EveryFileIsReadAsExpectedOrSkippedForTheTrueReason) {
  int n_compared = 0;
  for (const Row& row : parse_rows(read_file(path("data/formats/expected.tsv")))) {
    SCOPED_TRACE(row.at("file") + ", record " + row.at("record"));
    const std::vector<ReadVariant>& variants = variants_of(row);
    if (row.at("record") == "NA") {
      EXPECT_TRUE(variants.empty());
      continue;
    }
    std::vector<std::string_view> alleles;
    io::split(row.at("alleles"), ',', alleles);
    const bool bed = row.at("field") == "bed";
    const auto variant = std::ranges::find_if(variants, [&](const ReadVariant& v) {
      return v.chromosome == io::Karyotype().standard(row.at("chrom")) && v.position == row.number("pos") &&
             (v.id == row.at("id") || row.at("id") == ".") && v.effect_allele == alleles[bed ? 0 : 1] &&
             v.other_allele == alleles[bed ? 1 : 0];
    });
    ASSERT_NE(variant, variants.end());
    if (row.at("field") == "none") {
      EXPECT_EQ(variant->skipped, io::Untestable::no_genotypes);
    } else if (row.at("ploidies").back() > '2') {
      EXPECT_EQ(variant->skipped, io::Untestable::polyploid);
    } else if (variant->skipped) {
      // One DS for several ALT alleles does not say whose it is.
      EXPECT_TRUE(alleles.size() > 2 && row.at("field") == "DS" && variant->skipped == io::Untestable::ds_count);
    } else {
      expect_dosages(*variant, row);
      ++n_compared;
    }
  }
  EXPECT_GT(n_compared, 100);
}

TEST_F(FormatConformance, ImputationProgramsFiles) {
  for (const auto& [file, total] : {std::pair("dose.vcf.gz", 177277.408),
                                    {"8bit.bgen", 177259.427},
                                    {"16bit_zstd.bgen", 177277.092},
                                    {"beagle.vcf.gz", 58618.29}}) {
    double sum = 0;
    for (const ReadVariant& variant : read_variants(source_of(path("data/imputed/chr20.") += file))) {
      for (const float dosage : variant.dosages) sum += dosage;
    }
    EXPECT_NEAR(sum, total, 0.02) << file;
  }
}

TEST_F(FormatConformance, BgenixIndexGivesTheSameVariantsAsReadingThrough) {
  for (const auto& [name, region] : {std::pair<std::string, io::Region>("bgen/example.8bits.bgen", {"1", 5000, 20000}),
                                     {"regenie/example_3chr.bgen", {"2"}}}) {
    succeed("cp -f data/formats/" + name + " bare.bgen");
    for (std::uint32_t part = 1; part <= 3; ++part) {
      const io::Selection selection{{region}, part, 3};
      EXPECT_TRUE(std::ranges::equal(read_variants(source_of(path("data/formats/" + name)), selection),
                                     read_variants(source_of(path("bare.bgen")), selection), &ReadVariant::same_calls));
    }
    EXPECT_GT(read_variants(source_of(path("data/formats/" + name)), {{region}}).size(), 20);
  }
}

}  // namespace
}  // namespace composcan::test
