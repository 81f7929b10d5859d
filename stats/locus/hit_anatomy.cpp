#include "stats/locus/hit_anatomy.h"

#include "stats/centring.h"
#include "stats/tails.h"

namespace composcan::stats {

Vector dosage_t_statistics(const Matrix& responses, const Vector& residual, const Matrix& basis) {
  const Matrix adjusted = residuals_of(responses, basis);
  const Eigen::ArrayXd correlations = adjusted.colwise().normalized().transpose() * residual.normalized();
  const auto degrees = static_cast<double>(basis.rows() - basis.cols() - 1);
  const Eigen::ArrayXd t = correlations * (degrees / (1 - correlations.square()).max(1e-12)).sqrt();
  return t.isNaN().select(0, t);
}

bool is_change_in_spread(const Matrix& kernel, const Vector& residual, const Matrix& basis) {
  const Vector u = residual.normalized();
  const Vector moved = kernel * u;
  const double q = u.dot(moved);
  // Satterthwaite: q is about a scaled chi-square with the mean and variance that K's first two traces give.
  const auto m = static_cast<double>(basis.rows() - basis.cols());
  const double sd = std::sqrt(2.0) * kernel.norm() / m;
  const double mean = kernel.trace() / m;
  const double shift_log_p = log_pearson3_tail((q - mean) / sd, 2 * sd / mean);

  const Eigen::ArrayXd squared = kernel.diagonal().array() - 2 * u.array() * moved.array() + q * u.array().square();
  const Eigen::ArrayXd leverage = basis.rowwise().squaredNorm().array() + u.array().square();
  const Vector from_centroid = (squared.max(0) / (1 - leverage).max(1e-6)).sqrt();
  return log_normal_tail(std::abs(dosage_t_statistics(from_centroid, residual, basis)[0])) < shift_log_p;
}

}  // namespace composcan::stats
