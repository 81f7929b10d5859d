#pragma once

#include "engine/setup/scan_setup.h"
#include "io/results/results.h"

namespace composcan::engine {

inline constexpr double kLogGenomeWideP = -16.811242831518264;  // log(5e-8)

struct TopVariant {
  std::vector<std::string> fields;  // its row of results
  std::uint32_t position = 0;
  double log_p = 0;
  Vector dosages;  // with the mean for missing ones, centred; of at most kMostHeldSamples, evenly spaced
  const Stratum* stratum = nullptr;
  std::size_t clump_size = 1;

  [[nodiscard]] std::string chromosome() const;
  [[nodiscard]] const std::string& id() const { return fields[io::kVariantId]; }

  // Whether a record of the genotypes at its position has its alleles and ID; and then, also its frequency.
  [[nodiscard]] bool has_names_of(const io::Variant& variant) const;
  [[nodiscard]] bool is(const io::Variant& variant, const Prepared& prepared) const;
};

// Collects the rows whose p-value in a column is at or below a threshold.
class TopRows {
 public:
  // With `wanted`, it takes the rows that this accepts, whatever their p-value.
  TopRows(const io::Results& results, const std::string& column, double threshold,
          std::function<bool(const io::RowFields&)> wanted = {});

  [[nodiscard]] io::RowCollector collector();
  [[nodiscard]] std::vector<TopVariant> best_first() &&;

 private:
  const io::Results& results_;
  std::size_t column_;
  double threshold_;
  std::function<bool(const io::RowFields&)> wanted_;
  std::vector<TopVariant> rows_;
};

}  // namespace composcan::engine
