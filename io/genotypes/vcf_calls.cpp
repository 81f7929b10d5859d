#include "io/genotypes/vcf_calls.h"

#include <cmath>
#include <numeric>

namespace composcan::io {
namespace {

bool is_complete(const std::vector<float>& values) {
  return !values.empty() && std::ranges::none_of(values, [](float value) { return std::isnan(value); });
}

// 0 if no field shows it. A lone "." stands for a missing call of any ploidy.
std::size_t shown_ploidy(const SampleFields& fields, std::size_t n_alleles) {
  if (fields[kGt].size() > 1 || is_complete(fields[kGt])) return fields[kGt].size();
  if (is_complete(fields[kHds]) && n_alleles == 2) return fields[kHds].size();
  if (is_complete(fields[kGp])) return fields[kGp].size() == n_alleles ? 1 : 2;
  return 0;
}

}  // namespace

void VcfCalls::start_record(std::size_t n_samples, std::size_t n_effect_alleles) {
  decoded_.resize(n_samples, n_effect_alleles);
  std::ranges::fill(decoded_.ploidy, 2);
  copies_.resize(n_effect_alleles + 1);
  any_haploid_ = false;
  ploidy_hidden_ = false;
  fault_.reset();
}

void VcfCalls::set(std::size_t sample, const SampleFields& fields) {
  std::size_t ploidy = shown_ploidy(fields, copies_.size());
  if (ploidy > 2) {
    fault_ = Untestable::polyploid;
    return;
  }
  const bool called = std::ranges::any_of(std::array{kDs, kHds, kGp, kGt}, [&](DosageField field) {
    return is_complete(fields[field]) && count_copies(field, fields[field], ploidy);
  });
  decoded_.ploidy[sample] = static_cast<std::uint8_t>(called ? ploidy : 0);
  any_haploid_ |= called && ploidy == 1;
  ploidy_hidden_ |= called && ploidy == 0;
  for (std::size_t allele = 1; allele < copies_.size(); ++allele) {
    decoded_.of(allele - 1)[sample] = called ? copies_[allele] : kMissingDosage;
  }
}

// False if the field has the wrong number of values for this record, so that the next field is tried.
bool VcfCalls::count_copies(DosageField field, const std::vector<float>& values, std::size_t& ploidy) {
  const std::size_t n_alleles = copies_.size();
  std::ranges::fill(copies_, 0.0F);
  switch (field) {
    case kDs:
      if (values.size() + 1 != n_alleles) {
        fault_ = Untestable::ds_count;  // there is no telling whose dosages these are
        return true;
      }
      std::ranges::copy(values, copies_.begin() + 1);
      return true;
    case kHds:
      if (n_alleles != 2) return false;
      copies_[1] = std::accumulate(values.begin(), values.end(), 0.0F);
      return true;
    case kGp: {
      const bool haploid = values.size() == n_alleles;
      const float total = std::accumulate(values.begin(), values.end(), 0.0F);
      if (!haploid && values.size() != n_alleles * (n_alleles + 1) / 2) return false;
      if (std::abs(total - 1) > kGpSumTolerance) return false;  // all 0 for a missing call, or phred-scaled
      auto probability = values.begin();
      for (std::size_t second = 0; second < n_alleles; ++second) {
        for (std::size_t first = haploid ? second : 0; first <= second; ++first, ++probability) {
          copies_[second] += *probability;
          if (!haploid) copies_[first] += *probability;
        }
      }
      for (float& copies : copies_) copies /= total;
      ploidy = haploid ? 1 : 2;
      return true;
    }
    case kGt:
      for (const float allele : values) {
        if (allele >= 0 && allele < static_cast<float>(n_alleles)) {
          ++copies_[static_cast<std::size_t>(allele)];
        } else {
          fault_ = Untestable::invalid_dosage;
        }
      }
      return true;
  }
  return false;
}

Calls VcfCalls::calls(std::size_t allele) {
  const std::span<float> dosages = decoded_.of(allele);
  if (!any_haploid_) return {dosages, {}, ploidy_hidden_};
  double_haploid_dosages(dosages, [&](std::size_t sample) { return decoded_.ploidy[sample] == 1; });
  return {dosages, decoded_.ploidy, ploidy_hidden_};
}

}  // namespace composcan::io
