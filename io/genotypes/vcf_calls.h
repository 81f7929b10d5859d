#pragma once

// What a sample's VCF fields say about its dosages, whether they came as text or as BCF.

#include <array>

#include "io/genotypes/formats.h"

namespace composcan::io {

// In order of preference.
enum DosageField : std::uint8_t { kDs, kHds, kGp, kGt };
inline constexpr std::array<const char*, 4> kDosageFieldNames{"DS", "HDS", "GP", "GT"};

// The keys under which imputation programs store their quality, in order of preference.
inline constexpr std::array<const char*, 3> kQualityKeys{"R2", "DR2", "INFO"};

// GP is rounded, so its sum is not quite 1. A sum further off than this is no set of probabilities.
inline constexpr float kGpSumTolerance = 0.1F;

// One sample's values by field, NaN where missing and none where the field is absent. GT's are allele numbers.
using SampleFields = std::array<std::vector<float>, 4>;

class VcfCalls {
 public:
  void start_record(std::size_t n_samples, std::size_t n_effect_alleles);

  // For readers' fast paths: the dosages of a biallelic record, in which every sample is diploid until set().
  [[nodiscard]] float* diploid_dosages() { return decoded_.dosages.data(); }
  void hide_ploidy() { ploidy_hidden_ = true; }

  void set(std::size_t sample, const SampleFields& fields);

  [[nodiscard]] std::optional<Untestable> fault() const { return fault_; }
  [[nodiscard]] Calls calls(std::size_t allele);

 private:
  [[nodiscard]] bool count_copies(DosageField field, const std::vector<float>& values, std::size_t& ploidy);

  AlleleDosages decoded_;
  std::vector<float> copies_;  // of each allele, the reference too
  bool any_haploid_ = false;
  bool ploidy_hidden_ = false;
  std::optional<Untestable> fault_;
};

}  // namespace composcan::io
