#include "stats/locus/fold_change.h"

#include <algorithm>

#include "stats/centring.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

struct Root {
  double log_fold = std::nan("");
  double derivative = std::nan("");  // of the score
};

// Newton's method for the b at which the score, the weighted sum of s / (s + (1 - s) exp(b g)), is 0. Overwrites
// `shares` with those terms: the shares with the variant's effect removed.
Root solve(const Vector& weights, const Vector& g, Eigen::Ref<Vector> shares) {
  constexpr double kLargestLogFold = 7;
  const Eigen::ArrayXd s = shares.array().min(1);
  double b = 0;
  for (int iteration = 0; iteration < 50 && std::abs(b) < kLargestLogFold; ++iteration) {
    shares = s / (s + (1 - s) * (b * g.array()).exp());
    const double derivative = (weights.array() * g.array() * shares.array() * (1 - shares.array())).sum();
    const double step = weights.dot(shares) / derivative;
    if (std::abs(step) < 1e-7) return {b, derivative};
    b += std::clamp(step, -0.5, 0.5);
  }
  return {};
}

}  // namespace

// With r the residual of g and V a trait's covariance, the score is r' V^-1 y, and its variance sigma^2 r' V^-1 r.
std::vector<RatioEstimate> fold_changes(const NullModel& model, const Matrix& shares, const Vector& g) {
  const Matrix& basis = model.traits().basis();
  const Covariance& covariance = *model.covariance();
  const Vector r = residuals_of(g, basis);
  const Steps steps = covariance.fit(unit_residuals(shares, basis).first);
  const Matrix weights = residuals_of(covariance.solve(r, steps), basis);
  Matrix undone = shares;
  std::vector<Root> roots(shares.cols());
  parallel_for(shares.cols(), [&](Index k) { roots[k] = solve(weights.col(k), g, undone.col(k)); });
  const Matrix squares = covariance.information(residuals_of(undone, basis));
  std::vector<RatioEstimate> folds;
  for (Index k = 0; k < shares.cols(); ++k) {
    const double variance = squares(steps[k], k) / (model.degrees() - 1) * weights.col(k).dot(r);
    folds.push_back({roots[k].log_fold, std::sqrt(variance) / std::abs(roots[k].derivative)});
  }
  return folds;
}

}  // namespace composcan::stats
