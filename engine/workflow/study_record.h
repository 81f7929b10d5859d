#pragma once

// A study file against the record of the run in its directory.

#include <set>

#include "engine/scan/scan.h"
#include "io/results/finished_run.h"

namespace composcan::engine {

// Those that the study file has.
using StudyKeys = std::set<std::string>;

// If `out` holds a run that agrees with the keys, the omitted settings become that run's. So a default that has changed
// since does not make it another run.
[[nodiscard]] ScanSettings with_recorded_values(const ScanSettings& stated, const StudyKeys& keys,
                                                const std::filesystem::path& out, Log& log);

// Throws unless the run has the study's settings, and finished jobs for all of the study's genotypes and no others.
// The run that it returns names the study's files, so a ReopenedRun of it checks the study's tables.
[[nodiscard]] io::FinishedRun finished_scan(const ScanOptions& study, const StudyKeys& keys, io::ResultsSource results,
                                            Log& log);

}  // namespace composcan::engine
