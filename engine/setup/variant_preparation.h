#pragma once

#include "engine/model/scan_model.h"
#include "engine/setup/scan_settings.h"

namespace composcan::engine {

// A variant that is ready for its tests, or the reason why it gets none.
struct FilteredVariant {
  std::optional<Skip> skip;
  const Stratum* stratum = nullptr;
  stats::DosageSummary summary;  // of the effect allele
  double quality = 0;
  double log_hwe_p = std::numeric_limits<double>::quiet_NaN();  // of an autosomal variant
};

// Takes a record's calls to a model. Any thread may use it.
class VariantPreparation {
 public:
  // All must outlive it.
  VariantPreparation(const ScanSettings& settings, const VariantFilter& filter, const ScanModel& model, Log& log);

  [[nodiscard]] std::optional<Skip> before_decoding(const io::Variant& variant) const {
    return filter_.before_decoding(variant);
  }

  // Puts the dosages on the scale that the tests expect, and applies the filters that need them. Packed calls
  // come as their `known` summary alone.
  [[nodiscard]] FilteredVariant prepare(const io::GenotypeSource& source, const io::Variant& variant,
                                        const io::Calls& calls, const stats::DosageSummary* known = nullptr) const;

 private:
  // Without a stratum, X is skipped.
  struct XChromosome {
    std::vector<io::Sex> sexes;
    const Stratum* stratum = nullptr;
    double male_share = 0;
  };
  [[nodiscard]] const XChromosome& x_chromosome(const io::GenotypeSource& source) const;

  const ScanSettings& settings_;
  const VariantFilter& filter_;
  const ScanModel& model_;
  Log& log_;
  bool takes_hard_calls_;
  std::array<std::string_view, 3> not_diploid_;
  double tolerated_excess_;  // of heterozygotes
  double log_least_hwe_p_;
  mutable std::mutex mutex_;
  mutable std::map<std::filesystem::path, XChromosome> x_of_file_;
};

}  // namespace composcan::engine
