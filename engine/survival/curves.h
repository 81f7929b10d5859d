#pragma once

#include "draw/survival_curves.h"
#include "engine/survival/clinical.h"

namespace composcan::engine {

// Kaplan-Meier curves and their log-rank test, by thirds of a cell type's share or by a column of the clinical table.
[[nodiscard]] draw::Figure curves_figure(const ClinicalCohort& cohort, const ClinicalOptions& options,
                                         const std::string& type_or_column);

}  // namespace composcan::engine
