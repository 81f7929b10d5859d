#pragma once

// Saddlepoint tails of sums over samples, of which those with nearly the same value are taken together.

#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

struct Bin {
  double weight = 0;
  double value = 0;  // the weighted mean of its samples
};
using Histogram = std::vector<Bin>;

// `bins` gives each sample's bin. Empty bins are left out.
[[nodiscard]] Histogram histogram(const Vector& values, const Vector& weights, const Eigen::ArrayXi& bins);
// Bins of equal width, from 0 to n_bins - 1.
[[nodiscard]] Eigen::ArrayXi even_bins(const Vector& values, int n_bins);

// The sum of value (N - weight) over the bins, for independent Poisson counts N with the weights as their means.
// It gives the log probability of lying |z| standard deviations out or further, on the side of z.
[[nodiscard]] double log_poisson_sum_tail(const Histogram& counts, double z);

// The same for the sum of x y over n samples, when the y are permuted. Both have mean 0 and variance 1, and weights
// that sum to n; the variance that lies within their bins counts as normal. y has few bins.
inline constexpr int kMostPermutedBins = 7;
[[nodiscard]] double log_permuted_sum_tail(const Histogram& x, const Histogram& y, double z);

}  // namespace composcan::stats
