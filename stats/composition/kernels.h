#pragma once

#include "stats/matrix.h"
#include "stats/sample_sizes.h"

namespace composcan::stats {

inline constexpr Index kLeadingOfLargeKernel = 200;

// Of the entries i < j.
[[nodiscard]] double median_distance(const Matrix& distances);

// exp(-(d / bandwidth)^power): Laplace's kernel for power 1, and the Gaussian for 2.
[[nodiscard]] Matrix exponential_kernel(const Matrix& distances, double bandwidth, int power);

// The normal density of d with standard deviation sigma (radius_i + radius_j) / 2.
[[nodiscard]] Matrix nearest_neighbour_kernel(const Matrix& distances, const Vector& radii, double sigma);

// Sets negative eigenvalues to 0, if one is below -1e-10 times the largest. Returns whether it did. A large
// kernel keeps the small ones that are not among its leading eigenvalues.
bool repair_kernel(Matrix& kernel);

// H K H, with H = I - 1 1' / n.
[[nodiscard]] Matrix double_centred(Matrix kernel);

}  // namespace composcan::stats
