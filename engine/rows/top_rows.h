#pragma once

#include "engine/setup/loaded_scan.h"
#include "io/results/results.h"

namespace composcan::engine {

inline constexpr double kLogGenomeWideP = -16.811242831518264;  // log(5e-8)

struct TopVariant {
  io::Row row;
  io::RowKey key;
  double log_p = 0;
  Vector dosages;  // with the mean for missing ones, centred; of at most kMostHeldSamples, evenly spaced
  const Stratum* stratum = nullptr;
  std::size_t clump_size = 1;
};

// Whether a record of the genotypes, having passed the filters, is the one with this key.
[[nodiscard]] bool is_record_of(const io::RowKey& key, const io::Variant& variant, const FilteredVariant& prepared);

// Collects the rows whose p-value in a column is at or below a threshold.
class TopRows {
 public:
  // With `wanted`, it takes the rows that this accepts, whatever their p-value.
  TopRows(const io::Results& results, const std::string& column, double threshold,
          std::function<bool(const io::Row&)> wanted = {});

  [[nodiscard]] io::RowCollector collector();
  [[nodiscard]] std::vector<TopVariant> best_first() &&;

 private:
  const io::Results& results_;
  std::size_t column_;
  double threshold_;
  std::function<bool(const io::Row&)> wanted_;
  std::vector<TopVariant> rows_;
};

}  // namespace composcan::engine
