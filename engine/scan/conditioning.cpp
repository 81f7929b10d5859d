#include "engine/scan/conditioning.h"

#include <algorithm>

#include "engine/scan/sex_chromosome.h"
#include "engine/scan/variant_filter.h"
#include "engine/scan/variant_lookup.h"
#include "io/chromosome.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

struct Wanted : VariantName {
  using VariantName::VariantName;
  std::vector<Vector> found;
};

// On the scale on which the scan would test the variant.
Vector dosages_of(const io::Variant& variant, const io::Calls& calls, const io::GenotypeSource& source,
                  const ScanCohort& cohort, const ScanSettings& settings) {
  if (variant.chromosome == settings.karyotype.x() && calls.ploidy_hidden &&
      is_haploid_in_males(variant, calls, settings.karyotype, settings.genome_build)) {
    Log quiet;
    const std::vector<io::Sex> sexes = find_sexes(cohort.sexes, source, cohort.samples, quiet);
    if (sexes.empty()) {
      throw Error("--condition {}: dosages on X need each sample's sex. Add a column 'sex' to the --covar table.",
                  io::in_quotes(variant_id(variant)));
    }
    double_hidden_haploid_dosages(calls, sexes);
  }
  return with_mean_for_missing(calls.dosages);
}

}  // namespace

std::vector<stats::Covariate> variant_covariates(const ScanSettings& settings,
                                                 const std::vector<io::GenotypeSource>& sources,
                                                 const ScanCohort& cohort) {
  if (settings.condition.empty()) return {};
  std::vector<Wanted> wanted;
  for (const std::string& name : settings.condition) wanted.emplace_back(name, settings.karyotype);
  const auto first_match = [&](const io::Variant& variant) {
    return std::ranges::find_if(wanted, [&](const Wanted& candidate) { return candidate.is(variant); });
  };
  const auto search = [&](const std::vector<io::Region>& regions) {
    for (Wanted& variant : wanted) variant.found.clear();
    for (const io::GenotypeSource& source : sources) {
      const auto take = [&](const io::Variant& variant, const io::Calls& calls) -> InOrder {
        return [match = first_match(variant), g = dosages_of(variant, calls, source, cohort, settings)] {
          match->found.push_back(g);
        };
      };
      visit_variants(source, cohort.samples, regions,
                     {[&](const io::Variant& variant) { return first_match(variant) != wanted.end(); }, take});
    }
  };
  std::vector<io::Region> regions;
  for (const Wanted& variant : wanted) {
    if (variant.place()) regions.push_back(*variant.place());
  }
  if (regions.size() == wanted.size()) search(regions);
  // An ID such as snp_44 only looks like a position.
  if (std::ranges::any_of(wanted, [](const Wanted& variant) { return variant.found.empty(); })) search({});

  std::vector<stats::Covariate> covariates;
  for (const Wanted& variant : wanted) {
    if (variant.found.size() != 1) {
      throw Error("--condition {}: {} variants have this name in the genotypes. {}", io::in_quotes(variant.text()),
                  variant.found.size(),
                  variant.found.empty()
                      ? "Give every job the file that holds it, and choose the job's own part with --chr."
                      : "Name one as chrom_pos_ref_alt.");
    }
    covariates.push_back({variant.text(), variant.found[0], {}});
  }
  return covariates;
}

}  // namespace composcan::engine
