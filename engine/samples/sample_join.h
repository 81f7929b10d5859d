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

using CountSamples = std::function<std::size_t(const std::vector<std::string>&)>;

// Tissue sample names to their donors' names. Names that it lacks stay as they are.
class IdMap {
 public:
  explicit IdMap(const std::filesystem::path& path = {});

  [[nodiscard]] std::vector<io::SampleId> apply(std::vector<io::SampleId> ids) const;

 private:
  std::map<std::string, std::string> donors_;
};

// Narrows one file's samples down to those that every other file has too. Matching is by ID, never by order.
class SampleJoin {
 public:
  SampleJoin(std::vector<io::SampleId> samples, std::string file, Log& log, IdMap id_map = IdMap());

  // Both keep the samples that the table has, and return a handle for rows(). The ID map always applies to a table of
  // tissue samples (a composition or a matrix), and to any other table that has none of the donors' names.
  std::size_t intersect_tissue(const std::vector<io::SampleId>& ids, const std::string& file);
  std::size_t intersect(const std::vector<io::SampleId>& ids, const std::string& file);

  // For a join with no other table; intersect() checks the samples that it matches.
  void refuse_repeats() const;

  void keep(const std::vector<io::SampleId>& ids, const std::string& file);
  void remove(const std::vector<io::SampleId>& ids, const std::string& file);

  // `unusable` has a flag for each row of the table.
  void drop(std::size_t table, const std::vector<bool>& unusable, const std::string& reason);

  // Counts how many of some tissue sample names are in the join, which must outlive it.
  [[nodiscard]] CountSamples tissue_counter() const;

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
  std::size_t add_table(const std::vector<io::SampleId>& ids, const std::string& file);
  void refuse_near_misses(const Match& found, const std::vector<io::SampleId>& ids, const std::string& file) const;
  void narrow(const Match& found, const std::vector<io::SampleId>& ids, const std::string& file);

  std::vector<io::SampleId> samples_;
  std::string file_;
  Log& log_;
  IdMap id_map_;
  std::vector<std::size_t> left_;
  std::vector<Rows> tables_;
};

}  // namespace composcan::engine
