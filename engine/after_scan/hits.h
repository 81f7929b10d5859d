#pragma once

#include "engine/after_scan/clumps.h"
#include "support/random.h"

namespace composcan::engine {

struct HitsOptions {
  double p = 1e-5;
  std::int64_t most_permuted = 100;  // leads, best first, that get a permutation p
  std::uint64_t seed = kDefaultSeed;
};

struct Hit {
  TopVariant variant;
  std::string test;  // the column of its smallest p among the distance and kernel tests
  double permutation_p = std::nan("");
  bool spread = false;                // else a shift
  std::vector<std::string> types_up;  // with the effect allele, strongest first
  std::vector<std::string> types_down;
};

// `columns` are those of the results that the top variants are rows of.
[[nodiscard]] std::vector<Hit> find_hits(std::vector<TopVariant> top, const std::vector<std::string>& columns,
                                         const ReopenedRun& run, const HitsOptions& options);

[[nodiscard]] std::string hits_table(const std::vector<Hit>& hits, std::vector<std::string> columns);

}  // namespace composcan::engine
