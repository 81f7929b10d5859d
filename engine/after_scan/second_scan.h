#pragma once

#include "io/results/finished_run.h"
#include "support/scratch_folder.h"

namespace composcan::engine {

// What is known of the people that two studies share, and so what an enrichment's verdict rests on.
struct Overlap {
  enum class Kind : std::uint8_t { unknown, stated_none, none, adjusted };
  Kind kind = Kind::unknown;
  std::uint64_t n_shared = 0;
};

// A run directory as the second study of an enrichment.
class SecondScan {
 public:
  // `first` is the scan whose top variants are looked up. If both are runs of ours, on composition and on survival,
  // it counts their shared people. It scans survival again if some are shared and the run was made without --beyond.
  SecondScan(const io::ResultsSource& first, const std::filesystem::path& second, bool disjoint, Log& log);

  [[nodiscard]] io::Results& results() const { return *results_; }
  [[nodiscard]] const Overlap& overlap() const { return overlap_; }

 private:
  void settle_overlap(const io::FinishedRun& first, const io::FinishedRun& second, Log& log);

  std::optional<ScratchFolder> scratch_;
  std::unique_ptr<io::Results> results_;
  Overlap overlap_;
};

}  // namespace composcan::engine
