#pragma once

#include "stats/scan/test_suite.h"

namespace composcan::stats {

// One thread's pass of a batch through the screens. A variant's estimates stand only if, at kMargin standard
// deviations of their errors either way, no p falls below kNotableP, no p moves by 25% and no Z by 0.02.
class Screener {
 public:
  static constexpr double kMargin = 5;

  explicit Screener(const TestSuite& suite);

  [[nodiscard]] VariantBatch& batch() { return batch_; }

  // Fills the batch's values, and returns the variants that must be computed exactly.
  [[nodiscard]] const std::vector<std::size_t>& screen(double* values);

 private:
  void screen_distances(std::size_t group);
  void screen_kernels();

  // result(x) gives the test's statistic and log p, were x the true value.
  template <class Result>
  void record(std::size_t variant, std::size_t slot, Estimate estimate, Result result);
  [[nodiscard]] bool stands(std::size_t variant);
  [[nodiscard]] bool combined_p_stands(std::size_t first_value);

  const TestSuite& suite_;
  VariantBatch batch_;
  double* values_ = nullptr;
  std::vector<double> at_least_;  // the values at either end of the margin, by their p
  std::vector<double> at_most_;
  std::vector<double> trial_;
  std::vector<std::size_t> in_doubt_;
  DosageLadder ladder_;
  std::vector<LaneRow> levels_, counts_, squares_, scratch_;
  std::vector<LaneTotals> fourth_powers_;
};

}  // namespace composcan::stats
