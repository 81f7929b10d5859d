#pragma once

#include "stats/batches/carrier_batch.h"
#include "stats/scan/test_suite.h"

namespace composcan::stats {

// One thread's tests. It holds variants back until they fill a batch.
class VariantTester {
 public:
  explicit VariantTester(const TestSuite& suite, InstructionSet set = instruction_set());

  // NaN is a missing dosage.
  void add(std::span<const float> dosages, const DosageSummary& summary);
  // Only where the method takes packed calls.
  void add(const PackedCalls& calls, const DosageSummary& summary);

  // The values of all variants added since the last call, n_slots() for each. They last until the next add().
  [[nodiscard]] std::span<const double> finish();

 private:
  void test_batch();

  const TestSuite& suite_;
  std::vector<Runner> runners_;
  std::unique_ptr<CarrierBatch> carriers_;  // one of these two is the batch
  std::unique_ptr<LaneBatch> lanes_;
  VariantBatch* batch_;
  std::vector<double> values_;
  std::size_t n_tested_ = 0;
};

}  // namespace composcan::stats
