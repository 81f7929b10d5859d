#include "stats/survival/score_guard.h"

#include <algorithm>

#include "stats/survival/discrete_sums.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

// A bin ends at even steps of the value, and of the rank's logit: the earliest deaths all have residuals just below 1,
// and their order decides the tail of a rare variant.
Eigen::ArrayXi bins_by_value_and_rank(const Vector& values) {
  constexpr int kBinsByValue = 16;
  Eigen::ArrayXi bins = even_bins(values, kBinsByValue);
  const auto n = static_cast<double>(values.size());
  for (double rank = 1; const Index i : ascending_order(values)) {
    bins[i] += static_cast<int>(std::log(n * rank / (n + 1 - rank)));
    ++rank;
  }
  return bins;
}

// The bins of the values after scaling those to mean 0 and variance 1, and the variance before that.
std::pair<Histogram, double> standardised(const Vector& values, const Vector& weights, const Eigen::ArrayXi& bins) {
  const auto n = static_cast<double>(values.size());
  const double mean = weights.dot(values) / n;
  const double variance = (weights.array() * (values.array() - mean).square()).sum() / n;
  Histogram scaled = histogram(values, weights, bins);
  for (Bin& bin : scaled) bin.value = (bin.value - mean) / std::sqrt(variance);
  return {std::move(scaled), variance};
}

}  // namespace

// In a stratum of m, centring keeps (m - 1) / m of a variance, and a covariate with the centred leverage h takes h.
ScoreGuard::ScoreGuard(const Vector& residuals, const Vector& weights, const Matrix& basis, const Outcomes& outcomes)
    : strata_(outcomes),
      residuals_(residuals),
      weighted_residuals_(weights.cwiseProduct(residuals)),
      bins_(bins_by_value_and_rank(residuals)) {
  Vector kept = Vector::Ones(residuals.size()) - strata_.inverse_sizes();
  for (Index k = 0; k < basis.cols(); ++k) kept -= strata_.centred(basis.col(k)).cwiseAbs2();
  corrections_ = kept.array().max(0.01).inverse();
}

double ScoreGuard::log_p(double score, double z, const Variant& variant) const {
  constexpr float kLeastShare = 0.01F;  // of the mean variance
  const Vector ones = Vector::Ones(residuals_.size());
  const Vector r = strata_.centred(variant.r);
  Vector shares = ones;
  if (variant.fitted_variances.size() > 0) shares = variant.fitted_variances.cwiseMax(kLeastShare).cast<double>();
  shares.array() *= strata_.ratios(r.cwiseAbs2(), shares).array() * corrections_;
  const double mean_variance = shares.mean();
  shares /= mean_variance;
  const auto [residuals, mean_square] = standardised(residuals_, shares, bins_);
  const Histogram dosages = standardised(variant.dosages, ones, even_bins(variant.dosages, kMostPermutedBins)).first;
  const double squares = ones.sum() * mean_square;
  const double variance = mean_variance * squares;

  // Carriers who die early add little information, so the test's variance moves with the score, by about `shift`. The
  // opposite score with the same |z| is then -score (1 - shift / the test's variance). Each form below stays positive.
  const double shift = score * shares.dot(weighted_residuals_) / squares * r.array().cube().sum() / r.squaredNorm();
  const double opposite = shift < 0 ? 1 - shift * z * z / (score * score) : 1 / (1 + shift / variance);
  const double permuted_z = score / std::sqrt(variance);
  const double own_side = log_permuted_sum_tail(residuals, dosages, permuted_z);
  const double other_side = log_permuted_sum_tail(residuals, dosages, -opposite * permuted_z);
  return std::min(log_sum(own_side, std::min(own_side, other_side)), 0.0);
}

}  // namespace composcan::stats
