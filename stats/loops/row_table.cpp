#include "stats/loops/row_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/linear_algebra.h"
#include "stats/loops/packed.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::stats {
namespace {

constexpr double kSteps = 65535;
// So many tiles fit in a sum of 32 bits, and keep seven digits in one of single precision.
constexpr std::size_t kTilesInAnExactSum = 65536 / kTileRows;
constexpr std::size_t kTilesInASum = 2048 / kTileRows;

// Aligned for the widest vectors.
template <class Number>
class Rows {
 public:
  explicit Rows(std::size_t count) : lines_(count * sizeof(Number) / sizeof(Line) + 1), count_(count) {}
  [[nodiscard]] Number* data() { return lines_[0].of; }
  [[nodiscard]] std::span<Number> all() { return {data(), count_}; }

 private:
  struct alignas(64) Line {
    Number of[64 / sizeof(Number)];
  };
  std::vector<Line> lines_;
  std::size_t count_;
};

}  // namespace

RowTable::RowTable(const std::vector<const double*>& columns, std::size_t n_samples, std::size_t n_squared)
    : n_samples_(n_samples),
      units_(columns.size()),
      means_(columns.size()),
      parts_(std::max(round_up(columns.size(), kWidestRow) / kWidestRow,
                      round_up(n_squared, kSquaredColumns) / kSquaredColumns)) {
  Vector lowest(n_columns());
  const auto steps = [&](Index c, Index i) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative
    return static_cast<std::uint16_t>((columns[c][i] - lowest[c]) / units_[c] + 0.5);
  };
  parallel_for(n_columns(), [&](Index c) {
    const Eigen::Map<const Vector> column(columns[c], static_cast<Index>(n_samples));
    lowest[c] = column.minCoeff();
    units_[c] = std::max((column.maxCoeff() - lowest[c]) / kSteps, std::numeric_limits<double>::min());
    std::uint64_t sum = 0;
    for (Index i = 0; i < column.size(); ++i) sum += steps(c, i);
    means_[c] = static_cast<double>(sum) / static_cast<double>(n_samples);
  });
  // Dealt out in turn, the squared columns come first in each part.
  for (Index c = 0; c < n_columns(); ++c) parts_[c % parts_.size()].columns.push_back(c);
  for (Part& part : parts_) {
    part.stride = round_up(part.columns.size(), kSquaredColumns);
    part.rows.reserve(part.stride * n_samples);
    prefer_huge_pages(part.rows.data(), sizeof(std::uint16_t) * part.stride * n_samples);
    part.rows.resize(part.stride * n_samples);
    for_each_strip(static_cast<Index>(n_samples), [&](Index first, Index count) {
      for (std::size_t k = 0; k < part.columns.size(); ++k) {
        const Index c = part.columns[k];
        for (Index i = first; i < first + count; ++i) part.rows[i * part.stride + k] = steps(c, i);
      }
    });
  }
}

void RowTable::move_into(const Part& part, std::span<PairedSums> partial, Matrix& sums) {
  for (Index m = 0; PairedSums & own : partial) {
    for (std::size_t k = 0; k < part.columns.size(); ++k)
      sums(part.columns[k], m) += k % 2 == 1 ? own.upper[k / 2] : own.both[k / 2] - (own.upper[k / 2] << 16);
    own = {};
    ++m;
  }
}

void RowTable::move_into(const Part& part, std::span<float> partial, std::size_t stride, Matrix& sums) {
  for (Index m = 0; m < sums.cols(); ++m) {
    for (std::size_t k = 0; k < std::min(stride, part.columns.size()); ++k)
      sums(part.columns[k], m) += partial[m * stride + k];
  }
  std::ranges::fill(partial, 0);
}

void RowTable::sum_rows(const CarrierLoops& loops, std::span<const std::uint32_t> samples, const TileMask* masks,
                        std::size_t step, const Vector& sizes, Matrix& sums) const {
  sums.setZero(n_columns(), sizes.size());
  const std::size_t n_tiles = samples.size() / kTileRows;
  std::vector<PairedSums> partial(sizes.size());
  for (const Part& part : parts_) {
    Rows<std::uint16_t> tile((kTileRows + 1) * part.stride);
    for (std::size_t t = 0; t < n_tiles; ++t) {
      for (std::size_t i = 0, place = t * kTileRows; i < kTileRows; ++i, ++place) {
        const std::uint32_t later = samples[std::min(place + 16, samples.size() - 1)];
        for (std::size_t k = 0; k < part.stride && later != kNoSample; k += 2 * kSquaredColumns)
          __builtin_prefetch(&part.rows[later * part.stride + k]);
        if (samples[place] != kNoSample)
          std::copy_n(&part.rows[samples[place] * part.stride], part.stride, tile.data() + i * part.stride);
      }
      loops.add_rows(tile.data(), part.columns.size(), masks + t * step, partial.size(), partial.data());
      if ((t + 1) % kTilesInAnExactSum == 0 || t + 1 == n_tiles) move_into(part, partial, sums);
    }
  }
  sums = units_.asDiagonal() * (sums - means_.lazyProduct(sizes.transpose()));
}

void RowTable::sum_weighted_rows(const CarrierLoops& loops, const TileMask* masks, const float* weights,
                                 std::size_t step, std::size_t count, Matrix& sums, Matrix& squares) const {
  sums.setZero(n_columns(), static_cast<Index>(count));
  squares = sums;
  const std::size_t n_tiles = round_up(n_samples_, kTileRows) / kTileRows;
  for (const Part& part : parts_) {
    Rows<float> tile(kTileRows * part.stride);
    Rows<float> partial(count * part.stride);
    Rows<float> partial_squares(count * kSquaredColumns);
    std::array<float, kWidestRow> means{};
    std::ranges::transform(part.columns, means.begin(), [this](Index c) { return static_cast<float>(means_[c]); });
    for (std::size_t t = 0; t < n_tiles; ++t) {
      for (std::size_t i = 0; i < std::min(kTileRows, n_samples_ - t * kTileRows); ++i) {
        const std::uint16_t* row = &part.rows[(t * kTileRows + i) * part.stride];
        float* converted = tile.data() + i * part.stride;
#pragma omp simd
        for (std::size_t k = 0; k < part.stride; ++k) converted[k] = static_cast<float>(row[k]) - means[k];
      }
      loops.add_weighted_rows(tile.data(), part.columns.size(), masks + t * step, weights + t * step * kTileRows, count,
                              partial.data(), partial_squares.data());
      if ((t + 1) % kTilesInASum != 0 && t + 1 != n_tiles) continue;
      move_into(part, partial.all(), part.stride, sums);
      move_into(part, partial_squares.all(), kSquaredColumns, squares);
    }
  }
  for (Matrix* totals : {&sums, &squares}) totals->array().colwise() *= units_.array();
}

}  // namespace composcan::stats
