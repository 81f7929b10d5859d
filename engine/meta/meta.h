#pragma once

#include "io/results/results.h"

namespace composcan::engine {

struct MetaOptions {
  std::vector<std::filesystem::path> studies;
  io::ResultsSource reading;  // of each study, apart from its path
  std::filesystem::path out;
};

// Combines scans of different people, made with --effects, into one table.
void meta_analyse(const MetaOptions& options, Log& log);

}  // namespace composcan::engine
