#pragma once

#include "draw/canvas.h"
#include "engine/survival/clinical.h"
#include "stats/survival/cox.h"

namespace composcan::engine {

// Cox regression on each cell type's log-ratio in turn.
struct CellTypeCox {
  struct Effect {
    std::string cell_type;
    stats::RatioEstimate hazard;  // NaN where the fit failed; the log says why
    stats::ProportionalHazards proportional;
    double holm_p = std::nan("");
  };

  std::vector<Effect> effects;
  std::string reference;
  std::vector<std::string> covariates;
  std::size_t n_samples = 0;
  std::size_t n_events = 0;

  // The cell type with the smallest p.
  [[nodiscard]] const std::string& best_type() const;
};

[[nodiscard]] CellTypeCox cell_type_cox(const ClinicalCohort& cohort, const std::string& reference_name, Log& log);

[[nodiscard]] std::string cox_table(const CellTypeCox& cox);
[[nodiscard]] draw::Figure forest_figure(const CellTypeCox& cox);

}  // namespace composcan::engine
