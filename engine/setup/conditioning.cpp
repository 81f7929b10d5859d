#include "engine/setup/conditioning.h"

#include <algorithm>

#include "engine/genotypes/sex_chromosome.h"
#include "engine/genotypes/variant_lookup.h"
#include "io/chromosome.h"
#include "io/text.h"
#include "stats/locus/conditional_tests.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// The dosages of the variants that fit a name best. A record that is there twice counts once.
struct Wanted : VariantName {
  using VariantName::VariantName;

  void add(Fit own, const Vector& dosages) {
    if (own < best) found.clear();
    best = std::min(best, own);
    if (own == best && std::ranges::count(found, dosages) == 0) found.push_back(dosages);
  }

  Fit best = Fit::none;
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
  return stats::with_mean_for_missing(calls.dosages);
}

}  // namespace

std::vector<stats::Covariate> variant_covariates(const ScanSettings& settings,
                                                 const std::vector<io::GenotypeSource>& sources,
                                                 const ScanCohort& cohort) {
  if (settings.condition.empty()) return {};
  std::vector<Wanted> wanted;
  for (const std::string& name : settings.condition) wanted.emplace_back(name, settings.karyotype);
  const auto search = [&](const std::vector<io::Region>& regions) {
    for (const io::GenotypeSource& source : sources) {
      // A .bed does not say which allele is the reference.
      const Conventions conventions = source.format == io::GenotypeFormat::bed ? Conventions() : Conventions::alike();
      const auto wants = [&](const io::Variant& variant) {
        return std::ranges::any_of(wanted, [&](const Wanted& w) { return w.fit(variant, conventions) != Fit::none; });
      };
      const auto take = [&](const io::Variant& variant, const io::Calls& calls) -> InOrder {
        std::vector<Fit> fits;
        for (const Wanted& name : wanted) fits.push_back(name.fit(variant, conventions));
        return [&wanted, fits, g = dosages_of(variant, calls, source, cohort, settings)] {
          for (std::size_t w = 0; w < fits.size(); ++w) {
            if (fits[w] != Fit::none) wanted[w].add(fits[w], g);
          }
        };
      };
      visit_variants(source, cohort.samples, regions, {wants, take});
    }
  };
  std::vector<io::Region> regions;
  for (const Wanted& variant : wanted) {
    if (const std::optional<io::Region> region = variant.region()) regions.push_back(*region);
  }
  if (regions.size() == wanted.size()) search(regions);
  // An ID such as snp_44 only looks like a position.
  if (std::ranges::any_of(wanted, [](const Wanted& variant) { return variant.found.empty(); })) search({});

  std::vector<stats::Covariate> covariates;
  for (const Wanted& variant : wanted) {
    if (variant.found.size() != 1) {
      throw Error("--condition {}: {} variants have this name in the genotypes. {}", io::in_quotes(variant.text()),
                  variant.found.size(),
                  variant.found.empty() ? "Check the name and the genome build. Give every job the file that holds the "
                                          "variant, and choose the job's own part with --chr."
                                        : "Name one as chrom_pos_ref_alt.");
    }
    covariates.push_back({variant.text(), variant.found[0], {}});
  }
  return covariates;
}

}  // namespace composcan::engine
