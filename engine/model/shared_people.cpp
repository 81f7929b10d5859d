#include "engine/model/shared_people.h"

#include "engine/samples/id_matching.h"
#include "stats/centring.h"
#include "stats/distributions/kernel_spectrum.h"

namespace composcan::engine {
namespace {

// Each column takes a degree of freedom from survival, so the axes that hardly move the kernel test are left out.
Matrix tested_traits(const stats::Traits& traits) {
  constexpr double kVarianceLeftOut = 0.02;
  Matrix columns = traits.profile().columns();
  for (std::size_t source = 0; source < traits.phenotypes().distances.sources().size(); ++source) {
    append_columns(columns,
                   traits.axes(source).leftCols(stats::count_influential(traits.axes(source), kVarianceLeftOut)));
    append_columns(columns, traits.spread(source));
    append_columns(columns, traits.row_effects(source));
  }
  append_columns(columns, traits.phenotypes().log_ratios.values);
  return stats::unit_residuals(columns, traits.basis()).first;
}

}  // namespace

void add_composition_traits(ScanCohort& cohort, const ScanModel& composition_scan) {
  const IdMatch match = match_genotyped(cohort.samples, composition_scan.cohort().samples);
  stats::SurvivalPhenotype& survival = *cohort.phenotypes.survival;
  survival.has_composition_scan = true;
  cohort.n_shared = match.count;
  if (match.count == 0) return;
  const Matrix traits = tested_traits(composition_scan.autosomes().traits());
  survival.composition_traits.setZero(std::ssize(match.rows), traits.cols());
  for (Index i = 0; i < std::ssize(match.rows); ++i) {
    if (match.rows[i] != kNoRow) survival.composition_traits.row(i) = traits.row(static_cast<Index>(match.rows[i]));
  }
}

}  // namespace composcan::engine
