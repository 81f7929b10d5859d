#pragma once

#include "engine/after_scan/clumps.h"
#include "support/random.h"

namespace composcan::engine {

struct HitsOptions {
  std::string column = "p_value";
  double p = 1e-5;
  std::int64_t most_permuted = 100;  // leads, best first, that get a permutation p
  std::uint64_t seed = kDefaultSeed;
};

struct Hit {
  TopVariant variant;
  std::string test;  // the column that was asked for; for p_value, that of the smallest p which it combines
  double permutation_p = std::nan("");
  std::optional<bool> spread;         // else a shift; nothing if no test that ran can tell
  std::vector<std::string> types_up;  // with the effect allele, strongest first
  std::vector<std::string> types_down;

  [[nodiscard]] const char* kind() const { return !spread ? "NA" : *spread ? "spread" : "shift"; }
};

// The top variants are rows of the results.
[[nodiscard]] std::vector<Hit> find_hits(std::vector<TopVariant> top, const io::Results& results,
                                         const ReopenedRun& run, const HitsOptions& options);

[[nodiscard]] std::string hits_table(const std::vector<Hit>& hits, const io::Results& results);

}  // namespace composcan::engine
