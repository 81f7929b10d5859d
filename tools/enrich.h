#pragma once

#include "engine/enrichment/enrich.h"
#include "tools/flags.h"

namespace composcan::tools {

// Returns --against.
Flag add_enrichment_flags(Flags& flags, engine::EnrichOptions& options);

}  // namespace composcan::tools
