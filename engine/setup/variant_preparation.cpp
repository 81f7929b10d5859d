#include "engine/setup/variant_preparation.h"

#include "engine/genotypes/sex_chromosome.h"
#include "stats/kinship/hardy_weinberg.h"
#include "stats/per_isa.h"

namespace composcan::engine {

VariantPreparation::VariantPreparation(const ScanSettings& settings, const VariantFilter& filter,
                                       const ScanModel& model, Log& log)
    : settings_(settings),
      filter_(filter),
      model_(model),
      log_(log),
      takes_hard_calls_(model.plan().takes_hard_calls()),
      not_diploid_{settings.karyotype.x(), settings.karyotype.standard("Y"), settings.karyotype.standard("MT")},
      tolerated_excess_(model.kinship().record().tolerated_excess),
      log_least_hwe_p_(std::log(settings.filters.hwe.value_or(tolerated_excess_ > 0 ? kDefaultHwe : 0))) {}

const VariantPreparation::XChromosome& VariantPreparation::x_chromosome(const io::GenotypeSource& source) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = x_of_file_.find(source.path); known != x_of_file_.end()) return known->second;
  const ScanCohort& cohort = model_.cohort();
  XChromosome x{find_sexes(cohort.sexes, source, cohort.samples, log_)};
  x.male_share =
      static_cast<double>(std::ranges::count(x.sexes, io::Sex::male)) / static_cast<double>(cohort.samples.size());
  if (!x.sexes.empty()) x.stratum = &model_.stratum_with(sex_covariate(x.sexes));
  return x_of_file_[source.path] = std::move(x);
}

FilteredVariant VariantPreparation::prepare(const io::GenotypeSource& source, const io::Variant& variant,
                                            const io::Calls& calls, const stats::DosageSummary* known) const {
  FilteredVariant prepared{.stratum = &model_.stratum_of(variant.chromosome)};
  double haploid_share = 0;
  if (variant.chromosome == settings_.karyotype.x()) {
    const XChromosome& x = x_chromosome(source);
    if (x.stratum == nullptr) return {.skip = Skip::unknown_sex};
    prepared.stratum = x.stratum;
    if (is_haploid_in_males(variant, calls, settings_.karyotype, settings_.genome_build)) {
      double_hidden_haploid_dosages(calls, x.sexes);
      haploid_share = x.male_share;
    }
  }
  if (takes_hard_calls_) {
    // Adding 2^23 leaves a float no fraction, and unlike std::round it vectorises.
    for (float& dosage : calls.dosages) dosage = (dosage + 0x1p23F) - 0x1p23F;
  }
  prepared.summary = known != nullptr
                         ? *known
                         : stats::loops_for<stats::LaneLoops>().summarise(calls.dosages.data(), calls.dosages.size());
  prepared.quality = imputation_quality(variant, prepared.summary, haploid_share);
  prepared.skip = filter_.after_decoding(prepared.quality, prepared.summary, model_.cohort().samples.size());
  // The sex chromosomes of a cross have proportions of their own, and so have the regions that X and Y share.
  if (prepared.skip || std::ranges::count(not_diploid_, variant.chromosome) > 0) return prepared;
  prepared.log_hwe_p = stats::log_hardy_weinberg_p(
      known != nullptr ? stats::count_heterozygous(*known) : stats::count_heterozygous(calls.dosages), prepared.summary,
      std::max(tolerated_excess_, stats::kLeastToleratedExcess));
  if (prepared.log_hwe_p < log_least_hwe_p_) prepared.skip = Skip::low_hwe_p;
  return prepared;
}

}  // namespace composcan::engine
