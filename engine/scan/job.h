#pragma once

#include "engine/scan/scan.h"
#include "engine/setup/loaded_scan.h"
#include "io/results/shard_writer.h"

namespace composcan::engine {

// One genotype file's share of one run: which shards are there already, and the writing of the rest.
class Job {
 public:
  // All but `directory` must outlive it.
  Job(const ScanOptions& options, const LoadedScan& scan, const io::RunRecord& run, io::RunDirectory directory,
      const io::GenotypeSource& source, Log& log);

  [[nodiscard]] const LoadedScan& scan() const { return scan_; }
  [[nodiscard]] const std::string& name() const { return record_.name; }
  [[nodiscard]] io::VariantCounts counts() const;

  // From now on, readers know that the job must be finished.
  void announce();

  // Takes over the shards of earlier attempts. Returns where to read on, or nothing if it is finished.
  [[nodiscard]] std::optional<io::Cursor> resume();

  // The blocks come in order, each with the tests of its first row. `timing` is for the log.
  void add(const io::ShardBlock& block, const stats::TestSuite* tests);
  void finish(const std::string& timing);

 private:
  [[nodiscard]] bool from_pipe() const { return record_.fingerprint.empty(); }
  void start_writer(const std::vector<io::Piece>& pieces, const stats::TestSuite& tests);
  void replace_earlier_pipes() const;

  const ScanOptions& options_;
  const LoadedScan& scan_;
  const io::RunRecord& run_;
  io::RunDirectory directory_;
  std::string file_name_;
  Log& log_;
  io::JobRecord record_;
  std::vector<io::ShardRecord> shards_;
  // The writer waits for the first row, so that only the strata that the job meets are set up.
  std::optional<io::ShardWriter> writer_;
  std::vector<io::ShardBlock> before_rows_;
};

}  // namespace composcan::engine
