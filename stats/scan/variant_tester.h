#pragma once

#include <optional>

#include "stats/scan/screener.h"

namespace composcan::stats {

// One thread's tests. It holds variants back until enough of them fill the vector lanes. In a screened cohort, the
// variants in doubt gather in a second batch, so that they too fill the lanes.
class VariantTester {
 public:
  explicit VariantTester(const TestSuite& suite);

  // NaN is a missing dosage.
  void add(std::span<const float> dosages, const DosageSummary& summary);

  // The values of all variants added since the last call, n_slots() for each. They last until the next add().
  [[nodiscard]] std::span<const double> finish();

 private:
  void screen();
  void await_exact(std::size_t variant);  // the one just added to the exact batch
  void test_exactly();

  const TestSuite& suite_;
  std::vector<Runner> runners_;
  VariantBatch exact_;
  std::optional<Screener> screener_;
  std::vector<std::size_t> waiting_;
  std::vector<double> batch_values_;
  std::vector<double> values_;
  std::size_t n_variants_ = 0;
};

}  // namespace composcan::stats
