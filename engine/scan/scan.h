#pragma once

#include "engine/setup/scan_settings.h"

namespace composcan::engine {

inline constexpr const char* kSurvivalFolder = "survival";

struct ScanOptions {
  ScanSettings settings;
  std::vector<io::GenotypeSource> sources;
  io::Selection selection;  // its regions and part
  std::filesystem::path out;
  bool overwrite = false;
  std::vector<io::GenotypeSource> condition_sources;  // searched for --condition in place of the sources, if any
  std::vector<io::GenotypeSource> kinship_sources;    // give the panel in place of the sources, if any
  bool may_be_empty = false;             // as one chromosome of a larger scan, it may skip all of its variants
  std::optional<ScanSettings> survival;  // of a second run, in kSurvivalFolder
  std::filesystem::path page;            // a report that new rows would outdate, besides those in `out`
};

// Scans each source as a job of the run in `out`, skipping what earlier attempts have finished. Returns their names.
std::vector<std::string> run_scan(const ScanOptions& options, Log& log);

// Makes the decision on kinship alone, so that jobs find it and its panel in the cache.
void prepare_scan(const ScanOptions& options, Log& log);

}  // namespace composcan::engine
