#pragma once

#include "engine/report/report.h"
#include "tools/flags.h"

namespace composcan::tools {

// All but those that name the run and the page.
void add_report_flags(Flags& flags, engine::ReportOptions& options);

}  // namespace composcan::tools
