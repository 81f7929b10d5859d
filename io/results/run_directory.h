#pragma once

// The files of a run. Jobs share the directory without locks: each has names of its own, gives a file its name only
// when it is complete, and writes the same bytes as an earlier attempt at the same job would.

#include <array>
#include <optional>

#include "io/results/manifest.h"

namespace composcan::io {

// What `composcan run` writes into the directory once the scan is finished.
inline constexpr std::array kStudyResults{"results.tsv.gz",
                                          "results.tsv.gz.tbi",
                                          "results.tsv.gz.csi",
                                          "results.tsv.gz.correlations",
                                          "hits.tsv",
                                          "effects.tsv",
                                          "credible_sets.tsv",
                                          "enrichment.tsv",
                                          "enrichment_clinical.tsv",
                                          "survival_cox.tsv",
                                          "manhattan.png",
                                          "qq.png",
                                          "report.html"};

class RunDirectory {
 public:
  explicit RunDirectory(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path shard_file(const std::string& job, std::uint32_t number) const;
  [[nodiscard]] std::filesystem::path manifest_file(const std::string& job, std::uint32_t number) const;

  // Makes this the directory of the run. Another run's is refused, or with `overwrite` cleared of that run's files.
  void claim(const RunRecord& run, bool overwrite) const;
  [[nodiscard]] RunRecord run() const;

  // Where one of the run's input files is now: where it was, or else as far from the directory as it was.
  [[nodiscard]] std::filesystem::path locate(const std::filesystem::path& input) const;
  [[nodiscard]] GenotypeSource locate(GenotypeSource source) const {
    source.path = locate(source.path);
    source.sample_file = locate(source.sample_file);
    return source;
  }

  // Every file that the run has read.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;

  // A name from the job's file, selection and run. `mark` tells apart jobs that have no file.
  [[nodiscard]] std::string name_for(const JobRecord& job, const std::string& mark) const;

  void start(const JobRecord& job) const;
  void write_log(const std::string& job, const std::vector<std::string>& lines) const;

  // Those that have started, finished or not, by name.
  [[nodiscard]] std::vector<JobRecord> jobs() const;

  // The job's shards from its first, as far as they are whole and follow one another. `flaw` says what stopped them.
  [[nodiscard]] std::vector<ShardRecord> sound_shards(const JobRecord& job, std::string& flaw) const;

  // Shards and manifests that belong to none of the given jobs.
  [[nodiscard]] std::vector<std::filesystem::path> stray_files(const std::vector<JobRecord>& jobs) const;

  // The checked text of a shard, header included.
  [[nodiscard]] std::string read_shard(const ShardRecord& shard) const;

  // Moves what was made from the run's earlier rows into its folder "superseded": the study's results, and the page.
  void set_aside_results(const std::filesystem::path& page) const;
  void set_aside(const std::filesystem::path& result) const;
  void remove_shards(const std::string& job, std::uint32_t from_number) const;
  void remove_job(const std::string& job) const;

 private:
  [[nodiscard]] bool holds_nothing() const;
  [[nodiscard]] std::filesystem::path job_file(const std::string& job) const;
  [[nodiscard]] std::filesystem::path log_file(const std::string& job) const;
  [[nodiscard]] std::optional<std::string> checked_bytes(const ShardRecord& shard) const;

  std::filesystem::path path_;
};

}  // namespace composcan::io
