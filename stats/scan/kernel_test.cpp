#include "stats/scan/kernel_test.h"

#include <cmath>

#include "stats/centring.h"
#include "stats/linear_algebra.h"
#include "stats/tails.h"

namespace composcan::stats {

void weigh_by_covariate(Matrix& kernel, const Vector& e, const Matrix& basis) {
  const Vector w = (e.array() - e.mean()).matrix().normalized() * std::sqrt(e.size());
  parallel_for(kernel.cols(), [&](Index j) { kernel.col(j).array() *= w.array() * w[j]; });
  project_out(kernel, basis);
}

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

KernelTest::KernelTest(const Matrix& kernel, const Spectrum& spectrum, const PairSums& its_guard_sums)
    : triangle_(pack_triangle(kernel)),
      trace_(kernel.trace()),
      tail_(spectrum),
      guard_(its_guard_sums, static_cast<double>(kernel.rows())) {}

void KernelTest::test(VariantBatch& batch, std::span<TestResult> results) const {
  static const double kGuardedBelow = std::log(kNotableP);
  batch.loops().sum_products(triangle_.data(), batch.n_padded(), batch.residuals(), batch.n_groups(),
                             batch.totals().data());
  for (std::size_t v = 0; v < batch.size(); ++v) {
    if (batch.collinear(v)) continue;
    const double q = 2 * VariantBatch::at(batch.totals(), v) / batch.residual_squares(v);
    results[v] = unguarded_result(q);
    if (results[v].log_p < kGuardedBelow)
      results[v].log_p = std::max(results[v].log_p, guard_log_p(q, batch.residual(v)));
  }
}

// An outlying sample with a rare genotype breaks the normal law, but not the moments over permutations of r. As K's
// rows and r sum to 0, sum_{i<j} centred(-K)_ij (r_i - r_j)^2 = r' K r - tr K r' r / (n - 1).
double KernelTest::guard_log_p(double q, const Vector& residual) const {
  const auto n = static_cast<double>(residual.size());
  const NullShape null = guard_.shape(centred(squared_gap_sums(residual), n));
  return null.sd > 0 ? log_pearson3_tail((q - trace_ / (n - 1)) * residual.squaredNorm() / null.sd, null.skew) : 0;
}

}  // namespace composcan::stats
