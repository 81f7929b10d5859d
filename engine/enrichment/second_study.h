#pragma once

#include "engine/enrichment/second_scan.h"
#include "io/tables/summary_statistics.h"

namespace composcan::engine {

// For each variant of the scan, what the second study says. Of the rows that fit it best the largest p counts, whatever
// their order.
struct SecondStudy {
  enum State : std::uint8_t { kBelowAlpha = 1, kAdjustedBelowAlpha = 2, kAbsent = 4 };
  std::vector<float> p;
  std::vector<std::uint8_t> states;
  std::vector<Fit> fits;
  std::size_t n_rows = 0;
  std::size_t n_repeats = 0;
  double largest_p = 0;
  bool has_adjusted_p = false;
  std::vector<std::uint32_t> shared;  // the variants that both studies have, in genome order
};

// From the run if there is one, and else from the file. Throws if the study is partial, or matches too few variants.
[[nodiscard]] SecondStudy read_second_study(const io::SummarySource& source, const std::optional<SecondScan>& run,
                                            const VariantIndex& index, double alpha, Log& log);

}  // namespace composcan::engine
