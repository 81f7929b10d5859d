#pragma once

#include "engine/samples/id_map.h"
#include "engine/samples/id_matching.h"
#include "support/log.h"

namespace composcan::engine {

using CountSamples = std::function<std::size_t(const std::vector<std::string>&)>;

// The files of --keep and --remove.
struct SampleLists {
  std::filesystem::path keep;
  std::filesystem::path remove;
};

// Narrows one file's samples down to those that every other file has too. Matching is by donor, never by order.
class SampleJoin {
 public:
  // Whose names the first file has. The ID map translates those of tissue samples.
  enum class Names : std::uint8_t { of_donors, of_tissue };
  SampleJoin(std::vector<io::SampleId> samples, std::string file, Log& log, IdMap id_map = IdMap(),
             Names names = Names::of_donors);

  // Both keep the samples that the table has, and return a handle for rows(). The ID map always applies to a table of
  // tissue samples (a composition or a matrix), and to any other table that has none of the donors' names.
  std::size_t intersect_tissue(const std::vector<io::SampleId>& ids, const std::string& file);
  std::size_t intersect(const std::vector<io::SampleId>& ids, const std::string& file);
  // For a join with no other table; intersect() checks the samples that it matches.
  void refuse_repeats() const;

  // A line that has the very name of a sample means that sample. Any other means all samples of its donor.
  void select(const SampleLists& lists);
  // `unusable` has a flag for each row of the table.
  void drop(std::size_t table, const std::vector<bool>& unusable, const std::string& reason);

  [[nodiscard]] const IdMap& id_map() const { return id_map_; }
  // Counts how many of some tissue sample names are in the join, which must outlive it.
  [[nodiscard]] CountSamples tissue_counter() const;

  // Both list the samples that are left, sorted by ID, so that no file's order matters.
  [[nodiscard]] std::vector<io::SampleId> samples() const;
  [[nodiscard]] Rows rows(std::size_t table) const;
  static constexpr std::size_t kOwnTable = 0;

 private:
  // A file's IDs as it spells them, and their donors.
  struct Listing {
    std::string file;
    std::vector<io::SampleId> ids;
    std::vector<io::SampleId> donors;

    [[noreturn]] void refuse_repeat(std::size_t first, std::size_t second) const;
  };

  std::size_t add_table(const Listing& table, IdMatch match);
  void refuse_shared_rows(const Rows& rows) const;
  [[nodiscard]] std::pair<Listing, IdMatch> match_list(const std::filesystem::path& path) const;
  void refuse_near_misses(const Listing& table, const IdMatch& match) const;
  void narrow(const Listing& table, const IdMatch& match);

  Log& log_;
  IdMap id_map_;
  Listing own_;
  Rows left_;
  std::vector<Rows> tables_;
};

// Where each of a cohort's samples stands in a genotype file. One that is absent is an error.
[[nodiscard]] std::vector<std::uint32_t> genotype_columns(const std::vector<io::SampleId>& cohort,
                                                          const std::vector<io::SampleId>& genotyped,
                                                          const std::string& genotype_file);

}  // namespace composcan::engine
