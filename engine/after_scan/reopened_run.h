#pragma once

#include "engine/scan/scan_setup.h"
#include "io/results/finished_run.h"

namespace composcan::engine {

// A finished run with its inputs read again, since its directory holds no individual's data.
class ReopenedRun {
 public:
  // Throws if an input is gone, has changed, or was a pipe.
  explicit ReopenedRun(const io::FinishedRun& run);

  [[nodiscard]] const ScanSetup& setup() const { return *setup_; }
  [[nodiscard]] const std::vector<io::GenotypeSource>& sources() const { return sources_; }

 private:
  void find_sources(const io::FinishedRun& run);

  Log quiet_;
  std::vector<io::GenotypeSource> sources_;
  std::optional<ScanSetup> setup_;
};

}  // namespace composcan::engine
