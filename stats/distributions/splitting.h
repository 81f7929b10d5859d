#pragma once

#include <functional>

#include "stats/matrix.h"
#include "support/random.h"

namespace composcan::stats {

enum class Gap : std::uint8_t { absolute, squared };

inline constexpr double kSmallestSplittingP = 1e-12;

// With 1,000 permutations kept at each level, the relative error of p is about 0.03 sqrt(-log2 p).
struct Splitting {
  Random random;
  Index n_kept = 1000;
};

// About how many swaps it takes to follow a p-value down, for each permutation that is kept.
[[nodiscard]] double splitting_swaps(Index n_samples, double log_p);

// The share of permutations of x whose sum_{i<j} A_ij gap(x_i, x_j) is at least x's own, by adaptive multilevel
// splitting. A is hollow. Anything below kSmallestSplittingP comes back as that bound.
[[nodiscard]] double splitting_p(const Matrix& a, const Vector& x, Gap gap, Splitting splitting);

enum class Shuffle : std::uint8_t { permute, flip_signs };

using ProjectionStatistic = std::function<double(const Vector& projections)>;
[[nodiscard]] inline double squared_length(const Vector& projections) { return projections.squaredNorm(); }

// The same for a statistic of Y' x, over the permutations of x or over the signs of its entries.
[[nodiscard]] double splitting_p(const Matrix& y, const Vector& x, const ProjectionStatistic& statistic,
                                 Shuffle shuffle, Splitting splitting);

}  // namespace composcan::stats
