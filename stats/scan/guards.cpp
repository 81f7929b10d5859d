#include "stats/scan/guards.h"

#include <cmath>
#include <numbers>

namespace composcan::stats {
namespace {

bool is_inside(const Spectrum& spectrum, double q) {
  const auto [lowest, highest] = std::ranges::minmax(spectrum, {}, &Eigenvalue::value);
  const double margin = 1e-6 * (highest.value - lowest.value);
  return q > lowest.value + margin && q < highest.value - margin;
}

}  // namespace

TraitGuard::TraitGuard(const TraitBlock& traits, const SampleSpace& space)
    : n_(static_cast<double>(space.n)),
      squares_(traits.directions.cwiseAbs2(), space),
      cubes_(traits.directions.array().cube().colwise().sum()),
      fourth_powers_(traits.directions.array().square().square().colwise().sum()) {}

double TraitGuard::guarded(double log_p, double correlation, Index trait, const ResidualShape& residual,
                           const std::function<double(double)>& tail) const {
  const auto [skew, kurtosis] =
      correlation_shape(n_, {residual.cubes, residual.fourth_powers}, {cubes_[trait], fourth_powers_[trait]});
  // The t test already allows for the kurtosis that normal values would give, -6 / (n + 1).
  double largest =
      std::max(log_p, log_two_sided_tail(normal_score(log_p - std::numbers::ln2), skew, kurtosis + 6 / (n_ + 1)));
  if (residual.variances.empty()) return largest;
  const double inflation = squares_.sum(residual.variances, trait);
  if (inflation > 1) largest = std::max(largest, tail(correlation / std::sqrt(inflation)));
  return largest;
}

KernelGuard::KernelGuard(const Matrix& factors, const Vector& diagonal, const PairSums& its_guard_sums,
                         const SampleSpace& space)
    : n_(static_cast<double>(space.n)),
      n_factors_(factors.cols()),
      n_influential_(count_influential(factors, 0.005)),
      diagonal_(diagonal, space),
      trace_(diagonal.sum()),
      degrees_(n_ - static_cast<double>(space.basis.cols())),
      moments_(its_guard_sums, n_) {
  if (space.by_carriers) {
    grams_ = weighted_grams(factors, space.basis).cast<float>();
  } else {
    factors_ = factors.cast<float>();
  }
  const FittedVariances even = space.even_variances();
  rough_spectrum_ = spectrum(even, false);
  exact_spectrum_ = spectrum(even, true);
}

// What the factors leave of the trace is shared evenly by the other dimensions.
Spectrum KernelGuard::spectrum(const FittedVariances& variances, bool exact) const {
  const Index used = exact ? n_factors_ : n_influential_;
  Spectrum values;
  if (grams_.size() > 0) {
    values = gram_spectrum(
        Eigen::VectorXf(grams_ * variances.coefficients).reshaped(n_factors_, n_factors_).topLeftCorner(used, used),
        exact);
  } else if (n_factors_ > 0) {
    values = weighted_spectrum(factors_.leftCols(used), variances.by_sample, exact);
  }
  double count = degrees_;
  double trace = diagonal_.sum(variances);
  for (const auto& [value, multiplicity] : values) {
    count -= multiplicity;
    trace -= multiplicity * value;
  }
  if (count > 0.5) values.push_back({trace / count, count});
  return values;
}

double KernelGuard::guarded(double log_p, double q, const ResidualShape& residual) const {
  // As K's rows and r sum to 0, sum_{i<j} centred(-K)_ij (r_i - r_j)^2 = r' K r - tr K r' r / (n - 1).
  const NullShape null =
      moments_.shape(centred(squared_gap_sums(n_, residual.cubes, residual.fourth_powers, residual.sixth_powers), n_));
  if (!(null.sd > 0)) return 0;
  const double largest = std::max(log_p, log_pearson3_tail((q - trace_ / (n_ - 1)) / null.sd, null.skew));
  const FittedVariances& variances = residual.variances;
  if (variances.empty()) return largest;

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
