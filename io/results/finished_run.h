#pragma once

#include "io/results/results.h"
#include "io/results/run_directory.h"

namespace composcan::io {

// A run directory that has passed every check that needs no look at its rows.
struct FinishedRun {
  RunDirectory directory;
  RunRecord run;
  std::vector<JobRecord> jobs;
  std::vector<ShardRecord> shards;       // in the order of the genotype files, and of the records in each
  std::vector<std::string> chromosomes;  // that have rows, in order

  [[nodiscard]] VariantCounts variants() const;
};

[[nodiscard]] FinishedRun check_run(const ResultsSource& source, Log& log);
[[nodiscard]] std::unique_ptr<Results> results_of(FinishedRun run);

[[nodiscard]] std::vector<Region> regions_without(const std::vector<Region>& some, std::vector<Region> others);

// Whether the jobs are parts K of the same N of one file, which never share a record.
[[nodiscard]] bool are_parts_of_one_split(const JobRecord& a, const JobRecord& b);

}  // namespace composcan::io
