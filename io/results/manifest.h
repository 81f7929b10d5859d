#pragma once

// The JSON records of a run directory. docs/outputs.md describes them.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/genotypes/genotype_file.h"
#include "io/input_file.h"
#include "support/result_column.h"

namespace composcan::io {

inline constexpr int kRunFormatVersion = 3;

// Flags by name, with their values as text.
using Settings = std::map<std::string, std::vector<std::string>>;

// How a run deals with relatives and structure.
struct KinshipRecord {
  bool mixed = false;          // else the samples count as independent
  bool unchecked = false;      // the job saw too little of the genome for the whole check
  bool adds_ancestry = false;  // from the model's panel; any others are from the check's
  std::string summary;         // what ran and why, in words
  std::uint64_t close_pairs = 0;
  std::int64_t n_ancestry = 0;  // components of ancestry among the covariates
  double alpha = 0;             // the weight of the environment that close kin share
  double tolerated_excess = 0;  // of heterozygotes, as the panel shows it; 0 without a panel of the genome
  std::map<std::string, double> heritabilities;
  std::vector<GenotypeSource> panel;  // the files of the model's panel, if it has one
};

// How the variants were tested.
struct MethodRecord {
  std::string covariance;  // "independent", "families" or "dense"
  bool on_traits = false;  // and not on all pairs of samples
};

struct RunRecord {
  std::string id;  // a digest of the settings, the samples and their values
  int format_version = kRunFormatVersion;
  int numerics = 0;  // the revision of the statistics that its rows come from
  std::string program_version;
  Settings settings;
  Settings inputs;                  // absolute paths
  std::filesystem::path directory;  // where the run was, should it move together with its inputs
  std::uint64_t n_samples = 0;
  std::uint64_t n_shared = 0;  // with the run of --beyond
  bool large_cohort = false;   // distances were taken to anchor samples
  MethodRecord method;
  std::vector<std::string> notes;  // how the samples and covariates were chosen
  KinshipRecord kinship;
  std::map<std::string, std::string> lineage_members;  // for each inner node of the tree, a digest of its types
};

// One genotype file's share of a gwas command.
struct JobRecord {
  std::string name;  // starts the names of its files
  std::string run_id;
  GenotypeSource source;
  std::string fingerprint;  // of the genotypes; empty for a pipe
  std::vector<Region> regions;
  std::uint32_t part = 1;
  std::uint32_t n_parts = 1;
  std::uint32_t n_files = 1;  // in its command
  bool unchecked = false;     // for relatives and structure

  // The flags that would run it again, quoted for a shell.
  [[nodiscard]] std::string flags() const;
};

struct RowTally {
  std::uint64_t n_rows = 0;
  std::uint64_t n_nominal = 0;  // with a p_value below 0.05

  RowTally& operator+=(const RowTally& other) { return *this = {n_rows + other.n_rows, n_nominal + other.n_nominal}; }
};

inline constexpr std::uint32_t kTallyWindow = 4'000'000;

// A shard's rows on one chromosome.
struct Piece {
  std::string chromosome;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::uint64_t text_bytes = 0;
  std::uint64_t n_rows = 0;
  std::uint64_t n_nominal = 0;                // with a p_value below 0.05
  std::map<std::uint32_t, RowTally> windows;  // by position / kTallyWindow, if the job is unchecked
};

struct VariantCounts {
  std::uint64_t tested = 0;
  std::map<std::string, std::uint64_t> skipped;  // by reason

  VariantCounts& operator+=(const VariantCounts& other);
  [[nodiscard]] std::uint64_t total() const;
  [[nodiscard]] std::string summary() const;
};

struct ShardRecord {
  JobRecord job;
  std::uint32_t number = 1;
  bool last = false;  // of its job
  Cursor begin = 0;
  Cursor end = 0;
  std::vector<ResultColumn> columns;
  std::vector<double> correlations;  // between the columns of --effects, row by row; in a job's first shard alone
  VariantCounts variants;
  std::vector<Piece> pieces;
  std::uint64_t text_bytes = 0;
  std::uint64_t file_bytes = 0;
  std::uint32_t crc32 = 0;
};

[[nodiscard]] std::string to_json_text(const RunRecord& run);
[[nodiscard]] std::string to_json_text(const KinshipRecord& kinship);
[[nodiscard]] std::string to_json_text(const ResultColumn& column);  // on one line, without its end
[[nodiscard]] std::string to_json_text(const JobRecord& job);
[[nodiscard]] std::string to_json_text(const ShardRecord& shard, const RunRecord& run);

// For any of them, in this format or an earlier one. Throws if the file is damaged or from a later format.
template <class Record>
[[nodiscard]] Record parse_record(const std::string& text, const std::filesystem::path& path);

template <class Record>
[[nodiscard]] Record read_record(const std::filesystem::path& path) {
  return parse_record<Record>(read_whole_file(path), path);
}

}  // namespace composcan::io
