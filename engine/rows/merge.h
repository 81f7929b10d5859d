#pragma once

#include "io/results/results.h"

namespace composcan::engine {

struct MergeOptions {
  io::ResultsSource results;
  std::filesystem::path out;
  std::string gwas_ssf_type;  // write this cell type's effects as GWAS-SSF, in place of the whole table
};

void merge_results(const MergeOptions& options, Log& log);

}  // namespace composcan::engine
