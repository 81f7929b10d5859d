#pragma once

#include "engine/samples/clinical_table.h"
#include "engine/setup/loaded_scan.h"
#include "stats/ratio_estimate.h"

namespace composcan::engine {

// Cox regression on a variant, among those of a scan's samples that have an outcome.
class LeadHazards {
 public:
  LeadHazards(const ClinicalOptions& options, const LoadedScan& scan, Log& log);

  [[nodiscard]] const stats::Outcomes& outcomes() const { return outcomes_; }

  // Adjusted for the model's covariates and the clinical ones. Any thread may call it.
  [[nodiscard]] stats::RatioEstimate of(const Vector& centred_dosages, const stats::NullModel& model) const;

 private:
  std::vector<Index> samples_;  // among the scan's
  stats::Outcomes outcomes_;
  std::vector<stats::Covariate> covariates_;
};

}  // namespace composcan::engine
