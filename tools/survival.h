#pragma once

#include "engine/survival/clinical.h"
#include "tools/flags.h"

namespace composcan::tools {

// Returns --clinical.
Flag add_clinical_flags(Flags& flags, engine::ClinicalOptions& options);

}  // namespace composcan::tools
