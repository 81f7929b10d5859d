#include "stats/scan/guards.h"

#include <cmath>
#include <numbers>

namespace composcan::stats {
namespace {

// The leading factors that make all but 0.5% of q's variance. The others shift q by little more than their mean.
Index count_influential(const Matrix& factors) {
  const Eigen::ArrayXd variances = factors.colwise().squaredNorm().array().square();
  Index count = variances.size();
  while (count > 0 && variances.tail(variances.size() - count + 1).sum() < 0.005 * variances.sum()) --count;
  return count;
}

bool is_inside(const Spectrum& spectrum, double q) {
  const auto [lowest, highest] = std::ranges::minmax(spectrum, {}, &Eigenvalue::value);
  const double margin = 1e-6 * (highest.value - lowest.value);
  return q > lowest.value + margin && q < highest.value - margin;
}

}  // namespace

TraitGuard::TraitGuard(const TraitBlock& traits)
    : squares_(traits.directions.cwiseAbs2().cast<float>()),
      cubes_(traits.directions.array().cube().colwise().sum()),
      fourth_powers_(traits.directions.array().square().square().colwise().sum()) {}

double TraitGuard::guarded(double log_p, double correlation, Index trait, const ResidualShape& residual,
                           const std::function<double(double)>& tail) const {
  const auto n = static_cast<double>(squares_.rows());
  const auto [skew, kurtosis] =
      correlation_shape(n, {residual.cubes, residual.fourth_powers}, {cubes_[trait], fourth_powers_[trait]});
  // The t test already allows for the kurtosis that normal values would give, -6 / (n + 1).
  double largest =
      std::max(log_p, log_two_sided_tail(normal_score(log_p - std::numbers::ln2), skew, kurtosis + 6 / (n + 1)));
  if (residual.variances.size() == 0) return largest;
  const double inflation = residual.variances.dot(squares_.col(trait));
  if (inflation > 1) largest = std::max(largest, tail(correlation / std::sqrt(inflation)));
  return largest;
}

KernelGuard::KernelGuard(const Matrix& factors, const Vector& diagonal, const PairSums& its_guard_sums, double degrees)
    : factors_(factors.cast<float>()),
      n_influential_(count_influential(factors)),
      diagonal_(diagonal.cast<float>()),
      trace_(diagonal.sum()),
      degrees_(degrees),
      moments_(its_guard_sums, static_cast<double>(diagonal.size())),
      rough_spectrum_(spectrum(Eigen::VectorXf::Ones(diagonal.size()), false)),
      exact_spectrum_(spectrum(Eigen::VectorXf::Ones(diagonal.size()), true)) {}

// What the factors leave of the trace is shared evenly by the other dimensions.
Spectrum KernelGuard::spectrum(const Eigen::VectorXf& variances, bool exact) const {
  Spectrum values = factors_.cols() > 0 ? weighted_spectrum(factors_.leftCols(exact ? factors_.cols() : n_influential_),
                                                            variances, exact)
                                        : Spectrum();
  double count = degrees_;
  double trace = diagonal_.dot(variances);
  for (const auto& [value, multiplicity] : values) {
    count -= multiplicity;
    trace -= multiplicity * value;
  }
  if (count > 0.5) values.push_back({trace / count, count});
  return values;
}

double KernelGuard::guarded(double log_p, double q, const Vector& residual, const Eigen::VectorXf& variances) const {
  // As K's rows and r sum to 0, sum_{i<j} centred(-K)_ij (r_i - r_j)^2 = r' K r - tr K r' r / (n - 1).
  const auto n = static_cast<double>(residual.size());
  const NullShape null = moments_.shape(centred(squared_gap_sums(residual), n));
  if (!(null.sd > 0)) return 0;
  const double largest =
      std::max(log_p, log_pearson3_tail((q - trace_ / (n - 1)) * residual.squaredNorm() / null.sd, null.skew));
  if (variances.size() == 0) return largest;

  // The factors may leave out part of K, so the test's own p is scaled by the ratio of their tails with and without
  // the variances. That also cancels most of the error of the rough tails.
  if (log_p > kLogRoughP) {
    const double even = log_approximate_tail(rough_spectrum_, q);
    if (std::abs(even - log_p) < 1)
      return std::clamp(log_p + log_approximate_tail(spectrum(variances, false), q) - even, largest, 0.0);
  }
  const Spectrum uneven = spectrum(variances, true);
  if (q <= std::ranges::min(uneven, {}, &Eigenvalue::value).value) return 0;
  if (!is_inside(uneven, q) || !is_inside(exact_spectrum_, q)) return largest;
  return std::clamp(log_p + log_ratio_tail(uneven, q) - log_ratio_tail(exact_spectrum_, q), largest, 0.0);
}

}  // namespace composcan::stats
