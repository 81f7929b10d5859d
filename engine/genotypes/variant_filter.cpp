#include "engine/genotypes/variant_filter.h"

#include <cmath>

namespace composcan::engine {
namespace {

// Dosages are single precision, and a variant exactly on a threshold passes.
constexpr double kSlack = 1e-6;

}  // namespace

double imputation_quality(const io::Variant& variant, const stats::DosageSummary& summary, double haploid_share) {
  if (!std::isnan(variant.info)) return variant.info;
  const double f = allele_frequency(summary);
  return std::max(summary.squares, 0.0) / summary.n_called / (2 * f * (1 - f) * (1 + haploid_share));
}

VariantFilter::VariantFilter(const FilterSettings& settings, const io::Karyotype& karyotype)
    : settings_(settings), extracted_(settings.extract, karyotype), excluded_(settings.exclude, karyotype) {}

std::optional<Skip> VariantFilter::before_decoding(const io::Variant& variant) const {
  if (!settings_.extract.empty() && !extracted_.contains(variant)) return Skip::not_extracted;
  if (excluded_.contains(variant)) return Skip::excluded;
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
  extracted_.add_to(digest);
  excluded_.add_to(digest);
}

}  // namespace composcan::engine
