#include "stats/scan/kernel_spectrum.h"

#include <cmath>

#include "stats/linear_algebra.h"
#include "stats/scan/permutation_moments.h"

namespace composcan::stats {

Spectrum residual_spectrum(const Matrix& kernel, Index covariate_rank) {
  Vector values = symmetric_eigenvalues(kernel);
  std::sort(values.begin(), values.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
  Spectrum spectrum;
  for (const double value : values.tail(values.size() - covariate_rank)) spectrum.push_back({value});
  return spectrum;
}

Spectrum trace_matched_spectrum(const Matrix& kernel, const Vector& leading, const PairSums& its_guard_sums,
                                Index covariate_rank) {
  const Eigen::ArrayXd diagonal = kernel.diagonal();
  const Eigen::ArrayXd column_squares = kernel.colwise().squaredNorm();
  const double trace_of_cube = -its_guard_sums.t3 + (diagonal * (3 * column_squares - 2 * diagonal.square())).sum();
  const auto count = static_cast<double>(kernel.rows() - covariate_rank - leading.size());
  const double mean = (diagonal.sum() - leading.sum()) / count;
  const double variance = (column_squares.sum() - leading.squaredNorm()) / count - mean * mean;
  const double third = (trace_of_cube - leading.array().cube().sum()) / count - mean * (3 * variance + mean * mean);

  Spectrum spectrum;
  for (const double value : leading) spectrum.push_back({value});
  if (variance * count < 1e-10 * leading.squaredNorm()) {  // the rest is rounding
    spectrum.push_back({mean, count});
    return spectrum;
  }
  const double sd = std::sqrt(variance);
  const double half_skew = std::clamp(third / (variance * sd), -std::sqrt(count), std::sqrt(count)) / 2;
  const double root = std::hypot(1, half_skew);
  for (const double side : {-1, 1})
    spectrum.push_back({mean + sd * (half_skew + side * root), count * (1 - side * half_skew / root) / 2});
  return spectrum;
}

PairSums guard_sums(Matrix& kernel) {
  const Vector diagonal = kernel.diagonal();
  kernel.diagonal().setZero();
  const PairSums k = pair_sums(kernel);
  kernel.diagonal() = diagonal;
  return {-k.s1, k.s2, -k.s3, k.r2, -k.r3, -k.m3, -k.t3, -k.p3};
}

}  // namespace composcan::stats
