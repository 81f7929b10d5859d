#pragma once

#include "engine/survival/clinical.h"

namespace composcan::engine {

struct LandmarkOptions {
  std::vector<double> years{1, 2, 5};
  double time_per_year = 365.25;
  std::vector<std::string> methods{"permanova", "svm"};
  std::int64_t permutations = 999;
};

// Compares those who outlived each horizon with those who died by then.
void compare_at_landmarks(const SurvivalOptions& survival, const LandmarkOptions& options, Log& log);

}  // namespace composcan::engine
