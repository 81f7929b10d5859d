#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "support/log.h"
#include "support/random.h"

namespace composcan::engine {

struct SimulateOptions {
  std::filesystem::path out;
  std::int64_t samples = 318;
  std::int64_t variants = 100'000;
  std::string format = "vcf";
  int signals = 3;
  double rare_share = 0.1;
  double missing_rate = 0;
  double related = 0;  // the share of people who have a twin or a sibling
  std::uint64_t seed = kDefaultSeed;
};

// Writes a whole study with planted variants, to learn and to benchmark on.
void simulate_study(const SimulateOptions& options, Log& log);

}  // namespace composcan::engine
