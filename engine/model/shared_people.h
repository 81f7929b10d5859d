#pragma once

#include "engine/model/scan_model.h"

namespace composcan::engine {

// Gives a cohort of survival the traits that a scan of composition tests, with 0 for the samples which that scan lacks.
void add_composition_traits(ScanCohort& cohort, const ScanModel& composition_scan);

}  // namespace composcan::engine
