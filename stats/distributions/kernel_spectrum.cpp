#include "stats/distributions/kernel_spectrum.h"

#include <cmath>

#include "stats/distributions/permutation_moments.h"
#include "stats/linear_algebra.h"

namespace composcan::stats {
namespace {

// Two values, with shares that sum to 1, that have these central moments.
std::array<Eigenvalue, 2> two_points(double mean, double variance, double third, double largest_skew) {
  const double sd = std::sqrt(variance);
  const double half_skew = std::clamp(third / (variance * sd), -largest_skew, largest_skew) / 2;
  const double root = std::hypot(1, half_skew);
  return {{{mean + sd * (half_skew - root), (1 + half_skew / root) / 2},
           {mean + sd * (half_skew + root), (1 - half_skew / root) / 2}}};
}

// Gauss's rule for the eigenvalues weighted by themselves. Empty where single precision does not resolve two values.
Spectrum matched_to_traces(const Eigen::MatrixXf& m) {
  const Eigen::MatrixXf square = m * m;
  const double trace = m.trace();
  const double mean = square.trace() / trace;
  const double variance = square.cwiseProduct(m).sum() / trace - mean * mean;
  const double third = square.squaredNorm() / trace - mean * (3 * variance + mean * mean);
  if (!(variance > 1e-3 * mean * mean)) return {};
  Spectrum spectrum;
  for (const auto& [value, share] : two_points(mean, variance, third, 1e3)) {
    if (!(value > 1e-3 * mean)) return {};
    spectrum.push_back({value, share * trace / value});
  }
  return spectrum;
}

}  // namespace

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
  const Eigen::ArrayXd squares = column_squares(kernel);
  const double trace_of_cube = -its_guard_sums.t3 + (diagonal * (3 * squares - 2 * diagonal.square())).sum();
  const auto count = static_cast<double>(kernel.rows() - covariate_rank - leading.size());
  const double mean = (diagonal.sum() - leading.sum()) / count;
  const double variance = (squares.sum() - leading.squaredNorm()) / count - mean * mean;
  const double third = (trace_of_cube - leading.array().cube().sum()) / count - mean * (3 * variance + mean * mean);

  Spectrum spectrum;
  for (const double value : leading) spectrum.push_back({value});
  if (variance * count < 1e-10 * leading.squaredNorm()) {  // the rest is rounding
    spectrum.push_back({mean, count});
    return spectrum;
  }
  for (const auto& [value, share] : two_points(mean, variance, third, std::sqrt(count)))
    spectrum.push_back({value, count * share});
  return spectrum;
}

Index count_influential(const Matrix& factors, double share_left_out) {
  const Eigen::ArrayXd variances = column_squares(factors).array().square();
  Index count = variances.size();
  while (count > 0 && variances.tail(variances.size() - count + 1).sum() < share_left_out * variances.sum()) --count;
  return count;
}

Spectrum weighted_spectrum(const Eigen::Ref<const Eigen::MatrixXf>& factors, const Eigen::VectorXf& weights,
                           bool exact) {
  const Eigen::VectorXf roots = weights.cwiseSqrt();
  const Eigen::MatrixXf scaled = roots.asDiagonal() * factors;
  Eigen::MatrixXf m = Eigen::MatrixXf::Zero(factors.cols(), factors.cols());
  m.selfadjointView<Eigen::Lower>().rankUpdate(scaled.transpose());
  return gram_spectrum(m, exact);
}

Spectrum gram_spectrum(const Eigen::MatrixXf& m, bool exact) {
  Spectrum spectrum = exact || m.cols() <= 4 ? Spectrum() : matched_to_traces(m.selfadjointView<Eigen::Lower>());
  if (!spectrum.empty()) return spectrum;
  for (const double value : symmetric_eigenvalues(m.cast<double>())) spectrum.push_back({value});
  return spectrum;
}

// K's rows sum to 0, so those of the hollow -K sum to K's diagonal d. c holds the squares of K's rows.
PairSums guard_sums_of_factors(const Matrix& y) {
  const Matrix gram = cross_product(y);
  const Eigen::ArrayXd d = row_squares(y);
  const Eigen::ArrayXd c = matrix_product(y, gram).cwiseProduct(y).rowwise().sum();
  const double cubes = weighted_grams(y, y).squaredNorm();  // sum K_ij^3 = sum over a of |Y' diag(Y_a) Y|^2
  const double d3 = d.cube().sum();
  return {.s1 = d.sum(),
          .s2 = (c - d.square()).sum(),
          .s3 = d3 - cubes,
          .r2 = d.square().sum(),
          .r3 = d3,
          .m3 = (c * d).sum() - d3,
          .t3 = 3 * (c * d).sum() - 2 * d3 - matrix_product(gram, gram).cwiseProduct(gram).sum(),
          .p3 = d3 - cross_product(y, d.matrix()).squaredNorm()};
}

PairSums guard_sums(Matrix& kernel) {
  const Vector diagonal = kernel.diagonal();
  kernel.diagonal().setZero();
  const PairSums k = pair_sums(kernel);
  kernel.diagonal() = diagonal;
  return {-k.s1, k.s2, -k.s3, k.r2, -k.r3, -k.m3, -k.t3, -k.p3};
}

}  // namespace composcan::stats
