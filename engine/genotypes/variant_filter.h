#pragma once

#include <array>
#include <optional>

#include "engine/variants/variant_list.h"
#include "stats/loops/lane_loops.h"

namespace composcan::engine {

inline constexpr double kDefaultHwe = 1e-10;

struct FilterSettings {
  double maf = 0.05;
  double mac = 10;
  double max_missing = 0.1;
  std::optional<double> min_info;
  std::optional<double> hwe;  // unset, it is kDefaultHwe if the cohort's own excess of heterozygotes is known, else 0
  std::filesystem::path extract;
  std::filesystem::path exclude;
};

// Why a variant has no row. The first few are io::Untestable's.
enum class Skip : std::uint8_t {
  no_genotypes,
  unknown_allele,
  polyploid,
  invalid_dosage,
  ds_count,
  negative_position,
  not_extracted,
  excluded,
  low_info,
  all_missing,
  too_many_missing,
  monomorphic,
  low_maf,
  low_mac,
  low_hwe_p,
  unknown_sex,
  collinear
};

inline constexpr std::array<const char*, 17> kSkipNames{"no_genotype_field",
                                                        "unknown_allele",
                                                        "ploidy_above_2",
                                                        "dosage_out_of_range",
                                                        "not_one_ds_for_each_alt",
                                                        "negative_position",
                                                        "not_extracted",
                                                        "excluded",
                                                        "low_info",
                                                        "all_missing",
                                                        "too_many_missing",
                                                        "monomorphic",
                                                        "low_maf",
                                                        "low_mac",
                                                        "low_hwe_p",
                                                        "x_without_sex",
                                                        "explained_by_covariates"};

[[nodiscard]] inline double allele_frequency(const stats::DosageSummary& summary) {
  return summary.sum / (2.0 * summary.n_called);
}

// The record's own, else var(g) / 2f(1 - f)(1 + haploid share): a doubled haploid call has twice the variance.
[[nodiscard]] double imputation_quality(const io::Variant& variant, const stats::DosageSummary& summary,
                                        double haploid_share);

class VariantFilter {
 public:
  explicit VariantFilter(const FilterSettings& settings, const io::Karyotype& karyotype = {});

  [[nodiscard]] std::optional<Skip> before_decoding(const io::Variant& variant) const;
  [[nodiscard]] std::optional<Skip> after_decoding(double quality, const stats::DosageSummary& summary,
                                                   std::size_t n_samples) const;
  void add_to(io::Digest& digest) const;

 private:
  FilterSettings settings_;
  VariantList extracted_;
  VariantList excluded_;
};

}  // namespace composcan::engine
