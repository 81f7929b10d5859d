#include "tests/io/genotype_reading.h"

#include <cmath>
#include <numeric>

namespace composcan::test {
namespace {

struct Collector final : io::VariantSink {
  std::vector<ReadVariant> variants;
  io::Cursor block_end = 0;

  bool wants(const io::Variant& v) override {
    variants.push_back({std::string(v.chromosome), v.position, std::string(v.id), std::string(v.effect_allele),
                        std::string(v.other_allele), v.info});
    variants.back().block_end = block_end;
    return true;
  }
  void take(const io::Variant&, const io::Calls& calls) override {
    for (const float dosage : calls.dosages) variants.back().dosages.push_back(std::isnan(dosage) ? -1 : dosage);
    variants.back().ploidy.assign(calls.ploidy.begin(), calls.ploidy.end());
    variants.back().ploidy_hidden = calls.ploidy_hidden;
  }
  void skip(const io::Variant&, io::Untestable reason) override { variants.back().skipped = reason; }
};

}  // namespace

std::vector<ReadVariant> read_variants(const io::GenotypeSource& source, const io::Selection& selection,
                                       std::vector<std::uint32_t> columns) {
  const auto file = io::open_genotypes(source);
  if (columns.empty()) {
    columns.resize(file->samples().size());
    std::iota(columns.begin(), columns.end(), 0);
  }
  file->select(selection);
  const auto reader = file->reader(columns);
  Collector collector;
  while (reader->fetch()) {
    collector.block_end = reader->end();
    reader->decode(collector);
  }
  return collector.variants;
}

io::GenotypeSource source_of(const std::filesystem::path& path) {
  using io::GenotypeFormat;
  return {path.extension() == ".bgen"   ? GenotypeFormat::bgen
          : path.extension() == ".pgen" ? GenotypeFormat::pgen
          : path.extension() == ".bed"  ? GenotypeFormat::bed
                                        : GenotypeFormat::vcf,
          path};
}

}  // namespace composcan::test
