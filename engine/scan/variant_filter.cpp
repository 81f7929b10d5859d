#include "engine/scan/variant_filter.h"

#include <cmath>

#include "io/compression.h"
#include "io/line_reader.h"
#include "io/text.h"

namespace composcan::engine {
namespace {

// Dosages are single precision, and a variant exactly on a threshold passes.
constexpr double kSlack = 1e-6;

std::unordered_set<std::string> read_variant_ids(const std::filesystem::path& path) {
  std::unordered_set<std::string> ids;
  if (path.empty()) return ids;
  io::LineReader lines(path);
  std::vector<std::string_view> words;
  for (std::string_view line; lines.next(line);) {
    io::split_words(line, words);
    for (const std::string_view word : words) {
      ids.emplace(word.size() > 1 && word.starts_with('"') && word.ends_with('"') ? word.substr(1, word.size() - 2)
                                                                                  : word);
    }
  }
  return ids;
}

// A VCF record may have several IDs, separated by semicolons.
bool lists(const std::unordered_set<std::string>& ids, const io::Variant& variant) {
  if (ids.contains(variant_id(variant))) return true;
  if (variant.id.find(';') == std::string_view::npos) return false;
  for (std::string_view rest = variant.id; !rest.empty();) {
    if (ids.contains(std::string(io::take_field(rest, ';')))) return true;
  }
  return false;
}

}  // namespace

std::string variant_id(const io::Variant& variant) {
  if (!variant.id.empty()) return std::string(variant.id);
  return fmt::format("{}_{}_{}_{}", variant.chromosome, variant.position, variant.other_allele, variant.effect_allele);
}

double imputation_quality(const io::Variant& variant, const stats::DosageSummary& summary, double haploid_share) {
  if (!std::isnan(variant.info)) return variant.info;
  const double f = allele_frequency(summary);
  return std::max(summary.squares, 0.0) / summary.n_called / (2 * f * (1 - f) * (1 + haploid_share));
}

VariantFilter::VariantFilter(const FilterSettings& settings)
    : settings_(settings),
      extracted_(read_variant_ids(settings.extract)),
      excluded_(read_variant_ids(settings.exclude)) {}

std::optional<Skip> VariantFilter::before_decoding(const io::Variant& variant) const {
  if (!settings_.extract.empty() && !lists(extracted_, variant)) return Skip::not_extracted;
  if (!excluded_.empty() && lists(excluded_, variant)) return Skip::excluded;
  if (settings_.min_info && variant.info < *settings_.min_info - kSlack) return Skip::low_info;
  return std::nullopt;
}

std::optional<Skip> VariantFilter::after_decoding(double quality, const stats::DosageSummary& summary,
                                                  std::size_t n_samples) const {
  constexpr float kRounding = 0.02F;
  if (summary.n_called == 0) return Skip::all_missing;
  if (summary.lowest < -kRounding || summary.highest > 2 + kRounding) return Skip::invalid_dosage;
  if (1 - summary.n_called / static_cast<double>(n_samples) > settings_.max_missing + kSlack)
    return Skip::too_many_missing;
  if (summary.highest - summary.lowest < kSlack) return Skip::monomorphic;
  const double maf = std::min(allele_frequency(summary), 1 - allele_frequency(summary)) + kSlack / 10;
  if (maf < settings_.maf) return Skip::low_maf;
  if (2 * maf * summary.n_called < settings_.mac) return Skip::low_mac;
  if (settings_.min_info && quality < *settings_.min_info - kSlack) return Skip::low_info;
  return std::nullopt;
}

void VariantFilter::add_to(io::Digest& digest) const {
  for (const Ids* ids : {&extracted_, &excluded_}) {
    std::uint64_t in_any_order = 0;
    for (const std::string& id : *ids) in_any_order += io::crc32(id);
    digest.add(std::to_string(in_any_order));
  }
}

}  // namespace composcan::engine
