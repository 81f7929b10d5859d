#pragma once

#include "engine/after_scan/reopened_run.h"

namespace composcan::engine {

inline constexpr Index kMostHeldSamples = 10'000;

struct TopVariant {
  std::vector<std::string> fields;  // its row of results
  std::uint32_t position = 0;
  double log_p = 0;
  Vector dosages;  // with the mean for missing ones, centred; of at most kMostHeldSamples, evenly spaced
  const Stratum* stratum = nullptr;
  std::size_t clump_size = 1;
};

// The rows with a p-value at or below the threshold, best first.
[[nodiscard]] std::vector<TopVariant> top_rows(io::Results& results, const std::string& column, double threshold);

// Reads their genotypes again, and gives each its stratum and then to `use`, with all samples' dosages.
void visit_dosages(const std::vector<TopVariant*>& variants, const ReopenedRun& run,
                   const std::function<void(TopVariant&, const Vector&)>& use);
// Reads their genotypes again. Then, best first, each variant takes in those within 250 kb that have r^2 of 0.5 or
// more.
[[nodiscard]] std::vector<TopVariant> clump(std::vector<TopVariant> variants, const ReopenedRun& run);

}  // namespace composcan::engine
