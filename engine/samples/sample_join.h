#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/sample_id.h"
#include "support/log.h"

namespace composcan::engine {

// For each of the join's samples, its row in one table.
using Rows = std::vector<std::size_t>;

// Narrows one file's samples down to those that every other file has too. Matching is by ID, never by order.
class SampleJoin {
 public:
  SampleJoin(std::vector<io::SampleId> samples, std::string file, Log& log);

  // Keeps the samples that the table has, and returns a handle for rows().
  std::size_t intersect(const std::vector<io::SampleId>& ids, const std::string& file);

  // For a join with no other table; intersect() checks the samples that it matches.
  void refuse_repeats() const;

  void keep(const std::vector<io::SampleId>& ids, const std::string& file);
  void remove(const std::vector<io::SampleId>& ids, const std::string& file);

  // `unusable` has a flag for each row of the table.
  void drop(std::size_t table, const std::vector<bool>& unusable, const std::string& reason);

  [[nodiscard]] std::size_t count_shared(const std::vector<io::SampleId>& ids) const;

  // Both list the samples that are left, sorted by ID, so that no file's order matters.
  [[nodiscard]] std::vector<io::SampleId> samples() const;
  [[nodiscard]] Rows rows(std::size_t table) const;

  static constexpr std::size_t kOwnTable = 0;

 private:
  static constexpr std::size_t kAbsent = static_cast<std::size_t>(-1);

  struct Match {
    Rows rows;
    std::size_t count = 0;
    std::string_view how;
  };

  [[nodiscard]] Match match(const std::vector<io::SampleId>& ids, const std::string& file, bool refuse_repeats) const;
  void narrow(const Match& found, const std::vector<io::SampleId>& ids, const std::string& file);

  std::vector<io::SampleId> samples_;
  std::string file_;
  Log& log_;
  std::vector<std::size_t> left_;
  std::vector<Rows> tables_;
};

// Tissue sample names to genotype names. Names that it lacks stay as they are.
class IdMap {
 public:
  explicit IdMap(const std::filesystem::path& path);

  [[nodiscard]] std::vector<io::SampleId> apply(std::vector<io::SampleId> ids) const;

 private:
  std::map<std::string, std::string> donors_;
};

// Counts how many of some tissue sample names are in the join. Both arguments must outlive it.
using CountSamples = std::function<std::size_t(const std::vector<std::string>&)>;
[[nodiscard]] CountSamples counter_of_samples(const SampleJoin& join, const IdMap& id_map);

}  // namespace composcan::engine
