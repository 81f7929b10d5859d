#pragma once

// The scan's vector loops. Each lane holds one variant, so a variant's arithmetic never depends on its neighbours.

#include <cstddef>
#include <cstdint>

#include "stats/loops/pair_sums.h"
#include "stats/per_isa.h"

namespace composcan::stats {

inline constexpr std::size_t kLanes = 32;

// Samples are padded with zeros to a multiple of this.
inline constexpr std::size_t kSamplePadding = 16;

// A packed triangle is a sequence of square tiles; a tile, of panels; and a panel holds kPanel rows, column by column.
inline constexpr std::size_t kPanel = 4;
inline constexpr std::size_t kTile = 256;

// One value for each variant of a group. A group's dosages are one row a sample.
struct alignas(64) LaneRow {
  float of[kLanes];
};

struct alignas(64) LaneKeys {
  std::int16_t of[kLanes];
};

struct alignas(64) LaneTotals {
  double of[kLanes];
};

struct DosageSummary {
  double sum = 0;
  double squares = 0;  // about the mean
  std::uint32_t n_called = 0;
  float lowest = 0;
  float highest = 0;
};

struct Comparator {
  std::uint32_t low;
  std::uint32_t high;
};

// The term tan(pi (1/2 - p)) of a t test has a pole at the correlation rho = 0, but |rho| times the term is smooth.
// This is its Chebyshev series in 2 (rho / largest_correlation)^2 - 1.
struct CauchySeries {
  static constexpr std::size_t kCoefficients = 20;

  double largest_correlation;
  double lowest_term;
  double coefficients[kCoefficients];
};

struct CauchySums {
  LaneTotals terms;      // of the correlations that the series covers
  LaneTotals largest;    // |rho|
  LaneTotals strongest;  // the first trait that has it
};

struct LaneLoops {
  // Of one variant's dosages, in which NaN is missing.
  DosageSummary (*summarise)(const float* dosages, std::size_t n);

  // out = dosages - centre, and 0 where missing.
  void (*centre)(const float* dosages, std::size_t n, float centre, float* out);

  // From kLanes rows of n_padded samples to a group.
  void (*transpose)(const float* rows, std::size_t n_padded, LaneRow* group);

  // Each lane in ascending order, to 1 / 65534 of its range. `keys` is scratch space.
  void (*sort)(const Comparator* network, std::size_t n_comparators, const LaneRow* group, std::size_t n,
               LaneKeys* keys, LaneRow* sorted);

  // For each lane, the sums of M_ij = |x_i - x_j|. The rows ascend.
  void (*gap_sums)(const LaneRow* sorted, std::size_t n_rows, PairSums* out);

  // For one group after another: out[k] = sum_i panels_ik x_i. The columns come by tiles of samples; a tile, in
  // panels of kPanel columns; and a panel, sample by sample.
  void (*project)(const float* panels, std::size_t n_panels, std::size_t n_padded, const LaneRow* groups,
                  std::size_t n_groups, LaneTotals* out);

  // rest = x - sum_k panels_k coefficients[k], with the sums of squares of both.
  void (*subtract)(const float* panels, std::size_t n_panels, std::size_t n_padded, const LaneTotals* coefficients,
                   const LaneRow* group, LaneRow* rest, LaneTotals* squares_before, LaneTotals* squares_after);

  // scales = 1 / sqrt(squares), and each of the `count` products is multiplied by them.
  void (*normalise)(const LaneTotals* squares, std::size_t count, LaneTotals* products, LaneTotals* scales);

  // out = |M' x|^2, for a matrix M that is stored column by column.
  void (*sum_squared_mixtures)(const LaneTotals* x, const double* mixing, std::size_t n_rows, std::size_t n_columns,
                               LaneTotals* out);

  void (*sum_cauchy_terms)(const LaneTotals* correlations, std::size_t count, const CauchySeries& series,
                           CauchySums* out);

  // For each of several consecutive groups: sum_{j<=i} T_ij min(x_i, x_j), and sum_{j<=i} T_ij x_i x_j.
  using PairLoop = void (*)(const float* triangle, std::size_t n_padded, const LaneRow* groups, std::size_t n_groups,
                            LaneTotals* out);
  PairLoop sum_minima;
  PairLoop sum_products;
};

}  // namespace composcan::stats
