#pragma once

// How a scan's p-values compare with uniform ones.

#include <algorithm>
#include <cstdint>
#include <vector>

namespace composcan::stats {

// Counts p-values finely enough for their median, in constant memory.
class PValueCounts {
 public:
  void add(double p) { ++counts_[std::min(static_cast<std::size_t>(p * kBins), kBins - 1)]; }
  PValueCounts& operator+=(const PValueCounts& other);

  // The median chi-square of one degree of freedom, over its null value. NaN without any p-value.
  [[nodiscard]] double genomic_lambda() const;

 private:
  static constexpr std::size_t kBins = 10'000;
  std::vector<std::uint32_t> counts_ = std::vector<std::uint32_t>(kBins);
};

// -log10 of the quantile at `level` of the rank-th smallest of n independent uniform p-values.
[[nodiscard]] double order_statistic(double rank, double n, double level);

// The value that Student's t exceeds with the probability `upper_tail`.
[[nodiscard]] double student_quantile(double degrees, double upper_tail);

// By linear interpolation between order statistics, as R does by default.
[[nodiscard]] double quantile(std::vector<double> values, double level);

}  // namespace composcan::stats
