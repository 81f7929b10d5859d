#include "io/genotypes/genotype_file.h"

#include <algorithm>
#include <cmath>

#include "io/genotypes/formats.h"
#include "io/genotypes/vcf_calls.h"
#include "io/input_file.h"
#include "io/limits.h"
#include "io/text.h"
#include "support/pipeline.h"

namespace composcan::io {
namespace {

struct ChromosomeSink final : VariantSink {
  bool wants(const Variant& variant) override {
    if (names.empty() || names.back() != variant.chromosome) names.emplace_back(variant.chromosome);
    return false;
  }
  void take(const Variant&, const Calls&) override {}
  void skip(const Variant&, Untestable) override {}

  std::vector<std::string> names;
};

}  // namespace

bool Selection::covers(const Variant& variant) const {
  return regions.empty() || std::ranges::any_of(regions, [&](const Region& region) {
           return region.chromosome == variant.chromosome && variant.position >= region.first &&
                  variant.position <= region.last;
         });
}

std::uint64_t Selection::part_start(std::uint32_t index, std::uint64_t total) const {
  return total / n_parts * index + total % n_parts * index / n_parts;
}

std::optional<std::int64_t> parse_position(std::string_view text) {
  const auto position = parse_exactly<std::int64_t>(text);
  if (position > kLastPosition)
    throw RecordPastLimit("its position is beyond the limit of {}. Split the chromosome into parts", kLastPosition);
  return position;
}

void read_qualities(std::string_view info, std::vector<float>& qualities) {
  qualities.clear();
  const auto* best = kQualityKeys.end();
  std::string_view values;
  while (!info.empty()) {
    std::string_view entry = take_field(info, ';');
    const auto* key = std::find(kQualityKeys.begin(), best, take_field(entry, '='));
    if (key == best) continue;
    best = key;
    values = entry;
  }
  while (!values.empty()) qualities.push_back(parse_exactly<float>(take_field(values, ',')).value_or(std::nanf("")));
}

void locate(Variant& variant, const Karyotype& karyotype, std::string_view chromosome, std::uint32_t position,
            std::string_view id) {
  variant.chromosome = karyotype.of_genotypes(chromosome);
  variant.pseudo_autosomal = variant.chromosome == karyotype.x() && karyotype.names_pseudo_autosomal_part(chromosome);
  variant.position = position;
  variant.id = id == "." ? "" : id;
}

bool offer(const Variant& variant, const Selection& selection, VariantSink& sink) {
  if (!selection.covers(variant) || !sink.wants(variant)) return false;
  const auto unknown = [](std::string_view allele) { return allele.empty() || allele == "." || allele == "0"; };
  if (!unknown(variant.effect_allele) && !unknown(variant.other_allele)) return true;
  sink.skip(variant, Untestable::no_alternate_allele);
  return false;
}

std::unique_ptr<GenotypeFile> open_genotypes(const GenotypeSource& source) {
  if (source.format == GenotypeFormat::bgen) return open_bgen(source);
  if (source.is_plink()) return open_plink(source);
  return open_vcf(source);
}

std::vector<std::string> chromosomes_in(const GenotypeSource& source, const std::vector<Region>& regions) {
  const auto file = open_genotypes(source);
  std::vector<std::string> names;
  if (const auto listed = regions.empty() ? file->listed_chromosomes() : std::nullopt) {
    for (const std::string& name : *listed) names.emplace_back(source.karyotype.of_genotypes(name));
    sort_chromosomes(names);
    return names;
  }
  file->select({.regions = regions});
  run_pipeline([&] {
    const std::shared_ptr<BlockReader> reader = file->reader({});
    const auto process = [&names, reader]() -> InOrder {
      ChromosomeSink sink;
      reader->decode(sink);
      return [&names, found = std::move(sink.names)] {
        names.insert(names.end(), found.begin(), found.end());
        sort_chromosomes(names);
      };
    };
    return PipelineWorker{[reader] { return reader->fetch(); }, process};
  });
  return names;
}

std::vector<std::filesystem::path> files_of(const GenotypeSource& source) {
  if (source.is_plink()) {
    const std::string ending = source.format == GenotypeFormat::bed ? ".bed" : ".pgen";
    std::string prefix = source.path.string();
    if (prefix.ends_with(ending) && !std::filesystem::exists(prefix + ending))
      prefix.resize(prefix.size() - ending.size());
    if (source.format == GenotypeFormat::bed) return {prefix + ".bed", prefix + ".bim", prefix + ".fam"};
    const bool compressed = !std::filesystem::exists(prefix + ".pvar") && std::filesystem::exists(prefix + ".pvar.zst");
    return {prefix + ".pgen", prefix + (compressed ? ".pvar.zst" : ".pvar"), prefix + ".psam"};
  }
  if (is_pipe(source.path)) return {};
  if (source.sample_file.empty()) return {source.path};
  return {source.path, source.sample_file};
}

}  // namespace composcan::io
