#pragma once

#include <span>

#include "stats/scan/variant_test.h"

namespace composcan::stats {

struct TestPlan {
  std::vector<const TestKind*> kinds;  // in the order of test_kinds()

  [[nodiscard]] bool takes_hard_calls() const;

  // Whether this kind's main p-values make up p_value.
  [[nodiscard]] bool combines(const TestKind& kind) const;
};

// The tests of one stratum, set up, and the place of each of their columns among a variant's values.
class TestSuite {
 public:
  // The combined p and its -log10. The first is NaN for a variant that the covariates explain.
  enum Slot : std::uint8_t { kLogP, kNegLog10P, kFirstOwnSlot };

  struct PlacedTest {
    const TestKind* kind;
    std::size_t source;
    std::unique_ptr<VariantTest> test;
    std::size_t slot;  // of its first column
  };

  struct Column : TestColumn {
    std::size_t slot = 0;
    const PlacedTest* owner = nullptr;  // none for the combined p
  };

  // The traits must outlive it.
  TestSuite(const Traits& traits, const TestPlan& plan, SharedCovariance covariance = independent_samples());
  TestSuite(const TestSuite&) = delete;

  [[nodiscard]] const NullModel& model() const { return model_; }
  [[nodiscard]] const std::vector<PlacedTest>& tests() const { return tests_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::size_t n_slots() const { return n_slots_; }
  [[nodiscard]] bool takes_hard_calls() const { return takes_hard_calls_; }

  // Fills a variant's first two values from the rest.
  void combine(double* values, bool collinear) const;

 private:
  struct Part {
    std::size_t slot;
    double weight;
  };

  void add_columns(std::span<const TestKind* const> kinds, std::size_t source, const std::string& suffix,
                   const TestPlan& plan);
  void weigh_parts();

  NullModel model_;
  bool takes_hard_calls_;
  std::vector<PlacedTest> tests_;
  std::vector<Column> columns_;
  std::vector<Part> parts_;
  std::size_t n_slots_ = kFirstOwnSlot;
};

}  // namespace composcan::stats
