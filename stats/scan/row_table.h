#pragma once

#include <span>
#include <vector>

#include "stats/matrix.h"
#include "stats/scan/carrier_loops.h"

namespace composcan::stats {

// Columns with a value for each sample, stored sample by sample for the carrier loops. Values are rounded to a
// millionth of their column's largest and held as integers, so that sums over hard calls are exact in any order.
class RowTable {
 public:
  static constexpr std::uint32_t kNoSample = ~std::uint32_t{0};

  // The first `n_squared` columns can also be summed with squared weights.
  RowTable(const std::vector<const double*>& columns, std::size_t n_samples, std::size_t n_squared);

  [[nodiscard]] Index n_columns() const { return std::ssize(units_); }

  // Masks come tile by tile, `step` for each, of which the first `count` are used. The results have a column for each
  // of those, and a row for each of the table's columns. `samples` says who stands at each place of the masks.
  void sum_rows(const CarrierLoops& loops, std::span<const std::uint32_t> samples, const TileMask* masks,
                std::size_t step, std::size_t count, Matrix& sums) const;
  // The same for samples in their own order, each times its weight, and times its squared weight.
  void sum_weighted_rows(const CarrierLoops& loops, const TileMask* masks, const float* weights, std::size_t step,
                         std::size_t count, Matrix& sums, Matrix& squares) const;

 private:
  // As many columns as the loops take at once.
  struct Part {
    std::vector<Index> columns;
    std::size_t stride = 0;
    std::vector<std::int32_t> rows;
  };

  template <class Number>
  void move_into(const Part& part, std::span<Number> partial, std::size_t stride, Matrix& sums) const;

  std::size_t n_samples_;
  std::vector<double> units_;  // of each column
  std::vector<Part> parts_;
};

}  // namespace composcan::stats
