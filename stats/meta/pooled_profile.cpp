#include "stats/meta/pooled_profile.h"

#include "stats/low_rank.h"
#include "stats/traits/traits.h"

namespace composcan::stats {

// With C = V L V' the correlations of the pooled correlations rho, the scan's statistic is |(L + 0.1)^-1/2 V' rho|^2.
PooledProfile::PooledProfile(const std::vector<const Study*>& studies) {
  Matrix covariance = 0 * studies[0]->correlations;
  double n = 0;
  for (const Study* study : studies) {
    covariance += study->n * study->correlations;
    n += study->n;
  }
  const Vector scales = inverse_roots(covariance.diagonal(), 0);
  const Eigensystem system = largest_eigenpairs(scaled_columns(scaled_rows(covariance, scales), scales),
                                                std::min(kMostAxes, static_cast<Index>(n / 2)));
  const Eigen::ArrayXd values = system.values.cwiseMax(0);
  mixing_ = scaled_columns(scaled_rows(system.vectors.transpose(), (n * (values + kProfileRidge)).rsqrt()), scales);
  Spectrum spectrum{{0, n - static_cast<double>(values.size())}};
  for (const double value : values) spectrum.push_back({value / (value + kProfileRidge)});
  tail_.emplace(spectrum);
}

double PooledProfile::log_p(const Vector& scores, double inflation) const {
  return tail_->log_p(mixing_.lazyProduct(scores).squaredNorm() / std::max(inflation, 1.0));
}

}  // namespace composcan::stats
