#pragma once

// Matrices in single precision, laid out as the lane loops read them.

#include <vector>

#include "stats/loops/lane_loops.h"
#include "stats/matrix.h"

namespace composcan::stats {

[[nodiscard]] constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}
[[nodiscard]] constexpr std::size_t padded(std::size_t n_samples) { return round_up(n_samples, kSamplePadding); }

// The lower triangle of a symmetric matrix with half its diagonal, so that a sum over it is half the sum over all.
[[nodiscard]] std::vector<float> pack_triangle(const Matrix& symmetric);

// Columns with one row a sample.
class PackedColumns {
 public:
  PackedColumns() = default;
  explicit PackedColumns(const Matrix& columns);

  [[nodiscard]] const float* data() const { return values_.data(); }
  [[nodiscard]] std::size_t n_panels() const { return n_panels_; }

  [[nodiscard]] std::size_t width() const { return n_panels_ * kPanel; }

  // out[g width + k] = column k . x, for every lane of group g.
  void project(const LaneLoops& loops, const LaneRow* groups, std::size_t n_groups, std::vector<LaneTotals>& out) const;

 private:
  std::size_t n_padded_ = 0;
  std::size_t n_panels_ = 0;
  std::vector<float> values_;
};

// Batcher's odd-even merge sort, in an order that keeps neighbouring rows in the cache.
[[nodiscard]] std::vector<Comparator> sorting_network(std::size_t n);

}  // namespace composcan::stats
