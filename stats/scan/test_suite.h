#pragma once

// The default method's tests as they are set up, and the two ways in which a batch of variants goes through them.

#include "stats/scan/cell_type_test.h"
#include "stats/scan/kernel_test.h"
#include "stats/scan/screen.h"
#include "stats/scan/variant_tests.h"

namespace composcan::stats {

// A test, its screen if it has one, and the slot of its statistic; its log p is in the next.
template <class Test, class Screen>
struct PlacedTest {
  Test test;
  std::optional<Screen> screen;
  std::size_t slot;
};

struct TestSuite {
  SampleSpace space;
  std::vector<PlacedTest<DistanceTest, DistanceScreen>> distance_tests;
  std::vector<PlacedTest<KernelTest, KernelScreen>> kernel_tests;
  std::optional<CellTypeTest> cell_types;
  std::size_t cell_type_slot = 0;
  std::vector<std::size_t> combined_slots;
  std::size_t n_slots = 0;
  bool screened = false;

  // Variant v's values start at values[v n_slots].
  void test_exactly(VariantBatch& batch, double* values) const;

  // The same, leaving out the tests that have a screen and the combined p.
  void test_unscreened(VariantBatch& batch, double* values) const { run(batch, values, false); }

  void combine(double* values, bool collinear) const;

 private:
  void run(VariantBatch& batch, double* values, bool all) const;
};

[[nodiscard]] std::unique_ptr<VariantTester> make_tester(const TestSuite& suite);

}  // namespace composcan::stats
