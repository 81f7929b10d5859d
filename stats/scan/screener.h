#pragma once

#include "stats/scan/test_suite.h"

namespace composcan::stats {

// One thread's pass of a batch through the screens, and through the tests that have none. A variant's estimates stand
// only if, over their margins of error, no p falls below 0.01 and none moves by 25%.
class Screener {
 public:
  explicit Screener(const TestSuite& suite);

  [[nodiscard]] VariantBatch& batch() { return batch_; }

  // Fills the batch's values, and returns the variants that must be computed exactly.
  [[nodiscard]] const std::vector<std::size_t>& screen(double* values);

 private:
  [[nodiscard]] bool stands(std::size_t variant);
  [[nodiscard]] bool combined_p_stands(std::size_t first_value);

  const TestSuite& suite_;
  VariantBatch batch_;
  std::vector<std::pair<std::size_t, Runner>> runners_;  // each with its first slot
  std::vector<std::pair<std::size_t, ScreenRunner>> screens_;
  std::map<std::string_view, std::vector<std::size_t>> estimated_p_slots_;  // by kind of test
  std::vector<std::size_t> exact_p_slots_;  // of the tests on all pairs whose matrix does not compress
  double* values_ = nullptr;
  std::vector<double> at_least_;
  std::vector<double> at_most_;
  std::vector<double> trial_;
  std::vector<std::size_t> in_doubt_;
};

}  // namespace composcan::stats
