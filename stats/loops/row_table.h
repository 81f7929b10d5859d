#pragma once

#include <span>
#include <vector>

#include "stats/loops/carrier_loops.h"
#include "stats/matrix.h"

namespace composcan::stats {

// Columns with a value for each sample, stored sample by sample for the carrier loops. Values are held as 65,536 steps
// of their column's range, so that sums over hard calls are exact in any order. All sums are of the centred columns.
class RowTable {
 public:
  static constexpr std::uint32_t kNoSample = ~std::uint32_t{0};

  // The first `n_squared` columns can also be summed with squared weights.
  RowTable(const std::vector<const double*>& columns, std::size_t n_samples, std::size_t n_squared);

  [[nodiscard]] Index n_columns() const { return units_.size(); }

  // Masks come tile by tile, `step` for each, of which the first few are used. The results have a column for each
  // of those, and a row for each of the table's columns. `samples` says who stands at each place of the masks,
  // and `sizes` how many each mask has.
  void sum_rows(const CarrierLoops& loops, std::span<const std::uint32_t> samples, const TileMask* masks,
                std::size_t step, const Vector& sizes, Matrix& sums) const;
  // The same for samples in their own order, each times its weight, and times its squared weight.
  void sum_weighted_rows(const CarrierLoops& loops, const TileMask* masks, const float* weights, std::size_t step,
                         std::size_t count, Matrix& sums, Matrix& squares) const;

 private:
  // As many columns as the loops take at once.
  struct Part {
    std::vector<Index> columns;
    std::size_t stride = 0;
    std::vector<std::uint16_t> rows;
  };

  static void move_into(const Part& part, std::span<float> partial, std::size_t stride, Matrix& sums);
  static void move_into(const Part& part, std::span<PairedSums> partial, Matrix& sums);

  std::size_t n_samples_;
  Vector units_;  // of each column
  Vector means_;  // in those units
  std::vector<Part> parts_;
};

}  // namespace composcan::stats
