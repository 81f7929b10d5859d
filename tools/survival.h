#pragma once

#include "engine/cohort_tests/clinical.h"
#include "tools/flags.h"

namespace composcan::tools {

// Returns --clinical.
Flag add_clinical_flags(Flags& flags, engine::ClinicalOptions& options);

}  // namespace composcan::tools
