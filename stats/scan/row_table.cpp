#include "stats/scan/row_table.h"

#include <algorithm>
#include <cmath>

#include "stats/linear_algebra.h"
#include "stats/scan/packed.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::stats {
namespace {

// Sums of 32 bits hold this many tiles of the largest values, and single precision holds them to seven digits.
constexpr double kLargestValue = (1 << 20) - 1;
constexpr std::size_t kTilesInASum = 2048 / kTileRows;

// Aligned for the widest vectors.
template <class Number>
class Rows {
 public:
  explicit Rows(std::size_t count) : lines_(round_up(count, kLanes) / kLanes), count_(count) {}
  [[nodiscard]] Number* data() { return lines_[0].of; }
  [[nodiscard]] std::span<Number> all() { return {data(), count_}; }

 private:
  struct alignas(64) Line {
    Number of[kLanes];
  };
  std::vector<Line> lines_;
  std::size_t count_;
};

}  // namespace

RowTable::RowTable(const std::vector<const double*>& columns, std::size_t n_samples, std::size_t n_squared)
    : n_samples_(n_samples),
      units_(columns.size()),
      parts_(std::max(round_up(columns.size(), kWidestRow) / kWidestRow,
                      round_up(n_squared, kSquaredColumns) / kSquaredColumns)) {
  parallel_for(std::ssize(columns), [&](Index c) {
    const double largest = Eigen::Map<const Vector>(columns[c], static_cast<Index>(n_samples)).cwiseAbs().maxCoeff();
    units_[c] = largest > 0 ? largest / kLargestValue : 1;
  });
  // Dealt out in turn, the squared columns come first in each part.
  for (Index c = 0; c < n_columns(); ++c) parts_[c % parts_.size()].columns.push_back(c);
  for (Part& part : parts_) {
    part.stride = round_up(part.columns.size(), kSquaredColumns);
    part.rows.reserve(part.stride * n_samples);
    prefer_huge_pages(part.rows.data(), sizeof(std::int32_t) * part.stride * n_samples);
    part.rows.resize(part.stride * n_samples);
    for_each_strip(static_cast<Index>(n_samples), [&](Index first, Index count) {
      for (std::size_t k = 0; k < part.columns.size(); ++k) {
        const Index c = part.columns[k];
        for (Index i = first; i < first + count; ++i)
          part.rows[i * part.stride + k] = static_cast<std::int32_t>(std::lrint(columns[c][i] / units_[c]));
      }
    });
  }
}

template <class Number>
void RowTable::move_into(const Part& part, std::span<Number> partial, std::size_t stride, Matrix& sums) const {
  for (Index m = 0; m < sums.cols(); ++m) {
    for (std::size_t k = 0; k < std::min(stride, part.columns.size()); ++k)
      sums(part.columns[k], m) += partial[m * stride + k];
  }
  std::ranges::fill(partial, 0);
}

void RowTable::sum_rows(const CarrierLoops& loops, std::span<const std::uint32_t> samples, const TileMask* masks,
                        std::size_t step, std::size_t count, Matrix& sums) const {
  sums.setZero(n_columns(), static_cast<Index>(count));
  const std::size_t n_tiles = samples.size() / kTileRows;
  for (const Part& part : parts_) {
    Rows<std::int32_t> tile(kTileRows * part.stride);
    Rows<std::int32_t> partial(count * part.stride);
    for (std::size_t t = 0; t < n_tiles; ++t) {
      for (std::size_t i = 0, place = t * kTileRows; i < kTileRows; ++i, ++place) {
        const std::uint32_t later = samples[std::min(place + 16, samples.size() - 1)];
        for (std::size_t k = 0; k < part.stride && later != kNoSample; k += kSquaredColumns)
          __builtin_prefetch(&part.rows[later * part.stride + k]);
        if (samples[place] != kNoSample)
          std::copy_n(&part.rows[samples[place] * part.stride], part.stride, tile.data() + i * part.stride);
      }
      loops.add_rows(tile.data(), part.columns.size(), masks + t * step, count, partial.data());
      if ((t + 1) % kTilesInASum == 0 || t + 1 == n_tiles) move_into(part, partial.all(), part.stride, sums);
    }
  }
  sums.array().colwise() *= Eigen::Map<const Eigen::ArrayXd>(units_.data(), n_columns());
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
    for (std::size_t t = 0; t < n_tiles; ++t) {
      const std::int32_t* rows = &part.rows[t * kTileRows * part.stride];
      const std::size_t size = std::min(kTileRows, n_samples_ - t * kTileRows) * part.stride;
      float* converted = tile.data();
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) converted[i] = static_cast<float>(rows[i]);
      loops.add_weighted_rows(tile.data(), part.columns.size(), masks + t * step, weights + t * step * kTileRows, count,
                              partial.data(), partial_squares.data());
      if ((t + 1) % kTilesInASum != 0 && t + 1 != n_tiles) continue;
      move_into(part, partial.all(), part.stride, sums);
      move_into(part, partial_squares.all(), kSquaredColumns, squares);
    }
  }
  for (Matrix* totals : {&sums, &squares})
    totals->array().colwise() *= Eigen::Map<const Eigen::ArrayXd>(units_.data(), n_columns());
}

}  // namespace composcan::stats
