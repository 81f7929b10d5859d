#pragma once

#include "engine/survival/clinical.h"

namespace composcan::engine {

struct PredictOptions {
  std::vector<std::string> baseline_types;
  int splits = 100;
  std::filesystem::path split_file;
  std::int64_t shuffles = 0;
  std::filesystem::path summary;
  std::filesystem::path scores;
};

// Scores kernel Cox models and single cell types by Harrell's C on held-out samples.
void predict_survival(const SurvivalOptions& survival, const PredictOptions& options, Log& log);

}  // namespace composcan::engine
