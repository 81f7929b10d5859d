#pragma once

#include "engine/setup/loaded_scan.h"
#include "io/results/finished_run.h"
#include "support/pipeline.h"

namespace composcan::engine {

// False if an input of the run is gone, or was a pipe.
[[nodiscard]] bool inputs_are_at_hand(const io::RunDirectory& directory);

// A finished run with its inputs read again, since its directory holds no individual's data.
class ReopenedRun {
 public:
  // Throws if an input is gone, has changed, or was a pipe.
  explicit ReopenedRun(const io::FinishedRun& run, const std::filesystem::path& cache = {});
  // For the samples and traits of a run that may be unfinished, and whose jobs may yet be redone.
  ReopenedRun(const io::RunDirectory& directory, const std::filesystem::path& cache);

  [[nodiscard]] const LoadedScan& scan() const { return *scan_; }
  [[nodiscard]] const std::vector<io::GenotypeSource>& sources() const { return sources_; }

  // Reads the wanted variants in some regions again, and gives those that pass the scan's filters to `take`, with
  // their dosages as the tests saw them. `take` runs on any thread, and what it returns runs in the files' order.
  using Take = std::function<InOrder(const io::Variant&, const FilteredVariant&, std::span<const float> dosages)>;
  void visit(const std::vector<io::Region>& regions, const std::function<bool(const io::Variant&)>& wants,
             const Take& take) const;

 private:
  void set_up(const io::RunDirectory& directory, const io::RunRecord& run, const std::filesystem::path& cache);
  void find_sources(const io::FinishedRun& run);

  Log quiet_;
  std::vector<io::GenotypeSource> sources_;
  std::optional<LoadedScan> scan_;
};

}  // namespace composcan::engine
