#pragma once

#include "engine/variants/variant_index.h"
#include "io/results/finished_run.h"
#include "support/scratch_folder.h"

namespace composcan::engine {

// What is known of the people that two studies share, and so what an enrichment's verdict rests on.
struct Overlap {
  enum class Kind : std::uint8_t { unknown, stated_none, none, adjusted };
  Kind kind = Kind::unknown;
  std::uint64_t n_shared = 0;
  bool genotypes_compared = false;

  [[nodiscard]] bool is_empty() const { return kind == Kind::none || kind == Kind::stated_none; }
};

// A run directory as the second study of an enrichment.
class SecondScan {
 public:
  // `first` is the scan whose top variants are looked up. If both are runs of ours, on composition and on survival,
  // it counts their shared people. It scans survival again if some are shared and the run was made without --beyond.
  SecondScan(const io::ResultsSource& first, const std::filesystem::path& second, bool disjoint, Log& log);

  // Looks for people who are in both runs under different IDs. `shared` are the variants of the first that the second
  // has too.
  void compare_genotypes(const VariantIndex& index, std::span<const std::uint32_t> shared);

  [[nodiscard]] io::Results& results() const { return *results_; }
  [[nodiscard]] const Overlap& overlap() const { return overlap_; }

 private:
  void count_by_id(Log& log);
  void refuse_false_disjoint() const;

  std::optional<io::FinishedRun> first_;
  io::FinishedRun second_;
  bool disjoint_;
  std::optional<ScratchFolder> scratch_;
  std::unique_ptr<io::Results> results_;
  Overlap overlap_;
};

}  // namespace composcan::engine
