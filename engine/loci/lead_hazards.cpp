#include "engine/loci/lead_hazards.h"

#include <algorithm>

#include "stats/centring.h"
#include "stats/survival/cox.h"

namespace composcan::engine {

LeadHazards::LeadHazards(const ClinicalOptions& options, const LoadedScan& scan, Log& log) {
  ClinicalTable clinical(options);
  Log quiet;
  // The ID map starts from the composition's names, whose rows are in the order of the scan's samples.
  const std::optional<Composition>& composition = scan.cohort().composition;
  SampleJoin join(composition ? composition->ids : scan.cohort().samples, "the scan", quiet,
                  IdMap(options.ids.empty() ? scan.settings().cohort.ids : options.ids),
                  composition ? SampleJoin::Names::of_tissue : SampleJoin::Names::of_donors);
  const Rows rows = join.rows(clinical.narrow(join));
  std::ranges::copy(join.rows(SampleJoin::kOwnTable), std::back_inserter(samples_));
  outcomes_ = clinical.outcomes(rows);
  covariates_ = clinical.covariates(rows, quiet);
  log.note("{}: {} of the scan's samples, with {} events, give the leads' hazard ratios", clinical.table().file,
           outcomes_.size(), std::ranges::count_if(outcomes_, &stats::Outcome::died));
}

stats::RatioEstimate LeadHazards::of(const Vector& centred_dosages, const stats::NullModel& model) const {
  std::vector<stats::Covariate> covariates = covariates_;
  for (const stats::Covariate& own : model.traits().covariates())
    covariates.push_back({own.name, own.values(samples_), own.levels});
  const Matrix adjusted_for = stats::cox_columns(covariates, outcomes_);
  const Vector g = centred_dosages(samples_);

  try {
    const stats::CoxFit fit = stats::fit_cox(outcomes_, side_by_side(adjusted_for, g));
    stats::RatioEstimate hazard = fit.last_hazard_ratio();
    if (!model.covariance()->is_mixed()) return hazard;
    // Relatives widen the score r' M, if the martingale residuals M are a heritable trait.
    Vector r = Vector::Zero(centred_dosages.size());
    Vector martingale = r;
    r(samples_) = stats::residuals_of(g, stats::orthonormal_basis(adjusted_for));
    martingale(samples_) = fit.residuals;
    hazard.se *= std::sqrt(std::max(model.covariance()->variance_ratio(r, model.whitened(martingale).steps[0]), 1.0));
    return hazard;
  } catch (const stats::NoConvergence&) {
    return {};
  }
}

}  // namespace composcan::engine
