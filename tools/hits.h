#pragma once

#include "engine/after_scan/hits.h"
#include "tools/flags.h"

namespace composcan::tools {

void add_hit_flags(Flags& flags, engine::HitsOptions& options);

}  // namespace composcan::tools
