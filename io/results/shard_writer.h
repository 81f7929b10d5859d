#pragma once

#include <future>

#include "io/results/run_directory.h"

namespace composcan::io {

// The rows of one block of genotypes, compressed by the worker that computed them.
struct ShardBlock {
  std::string frame;  // one zstd frame, or nothing if there are no rows
  std::vector<Piece> pieces;
  VariantCounts variants;
  Cursor end = 0;
};

// Adds rows to the piece of their chromosome.
void add_piece(std::vector<Piece>& pieces, const Piece& added);

// Throws if the rows fit the other human build, and not the stated one. `name` is of their file or run.
void refuse_false_build(const std::string& stated, const std::vector<Piece>& pieces, const std::string& name);

// Gathers a job's blocks into shards. Where a shard ends depends on the blocks alone.
class ShardWriter {
 public:
  // Carries on after the job's `finished` shards. `pattern` has what all of them share: job, columns and correlations.
  ShardWriter(const RunDirectory& directory, const RunRecord& run, ShardRecord pattern,
              std::vector<ShardRecord> finished);

  void add(const ShardBlock& block);

  // Writes the last shard, and returns all of the job's.
  [[nodiscard]] std::vector<ShardRecord> finish();

 private:
  void open();
  void close();

  const RunDirectory& directory_;
  const RunRecord& run_;
  std::vector<ShardRecord> finished_;
  ShardRecord shard_;
  std::string bytes_;
  std::future<void> writing_;  // the shard before, so that the scan does not wait for the disk
};

}  // namespace composcan::io
