#pragma once

#include "engine/setup/scan_settings.h"
#include "io/results/run_directory.h"

namespace composcan::engine {

// To and from a run's record. Paths go among its inputs; the rest tell one run from another.
void record_settings(ScanSettings settings, io::RunRecord& run);
[[nodiscard]] ScanSettings recorded_settings(io::RunRecord run, const io::RunDirectory& directory);

}  // namespace composcan::engine
