#pragma once

#include "engine/survival/clinical.h"
#include "tools/flags.h"

namespace composcan::tools {

// Returns --clinical.
Flag add_clinical_flags(Flags& flags, engine::ClinicalOptions& options);

// --entry and --strata, for the commands that fit Cox models.
void add_risk_set_flags(Flags& flags, engine::ClinicalOptions& options);

}  // namespace composcan::tools
