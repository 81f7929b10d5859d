#include "io/genotypes/genotype_file.h"

#include <algorithm>

#include "io/chromosome.h"
#include "io/genotypes/formats.h"
#include "io/input_file.h"

namespace composcan::io {

bool Selection::covers(const Variant& variant) const {
  return regions.empty() || std::ranges::any_of(regions, [&](const Region& region) {
           return region.chromosome == variant.chromosome && variant.position >= region.first &&
                  variant.position <= region.last;
         });
}

std::uint64_t Selection::part_start(std::uint32_t index, std::uint64_t total) const {
  return total / n_parts * index + total % n_parts * index / n_parts;
}

void locate(Variant& variant, std::string_view chromosome, std::uint32_t position, std::string_view id) {
  variant.chromosome = standard_chromosome(chromosome);
  variant.pseudo_autosomal = variant.chromosome == kChromosomeX && names_pseudo_autosomal_part(chromosome);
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
  if (source.format == GenotypeFormat::bed) return open_bed(source);
  return open_vcf(source.path);
}

std::vector<std::filesystem::path> files_of(const GenotypeSource& source) {
  if (source.format == GenotypeFormat::bed) {
    std::string prefix = source.path.string();
    if (prefix.ends_with(".bed") && !std::filesystem::exists(prefix + ".bed")) prefix.resize(prefix.size() - 4);
    return {prefix + ".bed", prefix + ".bim", prefix + ".fam"};
  }
  if (is_pipe(source.path)) return {};
  if (source.sample_file.empty()) return {source.path};
  return {source.path, source.sample_file};
}

}  // namespace composcan::io
