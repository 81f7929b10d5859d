#pragma once

#include "engine/scan/study.h"
#include "io/results/finished_run.h"

namespace composcan::engine {

// A finished run with its inputs read again, since its directory holds no individual's data.
class ReopenedRun {
 public:
  // Throws if an input is gone, has changed, or was a pipe.
  explicit ReopenedRun(const io::FinishedRun& run);

  [[nodiscard]] const Study& study() const { return *study_; }
  [[nodiscard]] const std::vector<io::GenotypeSource>& sources() const { return sources_; }

 private:
  Log quiet_;
  std::vector<io::GenotypeSource> sources_;
  std::optional<Study> study_;
};

}  // namespace composcan::engine
