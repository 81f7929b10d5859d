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

// Newton's method on the score weights' undone(b). It leaves the shares undone.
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
  const KinshipSpace* kinship = model.kinship();
  const Vector r = residuals_of(g, basis);
  Matrix precisions;  // 1 / v along the kinship's eigenvectors
  Matrix weights;
  if (kinship != nullptr) {
    precisions =
        kinship->inverse_variances()(Eigen::all, kinship->fit(kinship->rotated(unit_residuals(shares, basis).first)));
    weights = residuals_of(kinship->unrotated(Vector(kinship->rotated(r)).asDiagonal() * precisions), basis);
  }
  const auto weights_of = [&](Index k) -> Vector { return kinship != nullptr ? weights.col(k) : r; };

  Matrix undone = shares;
  std::vector<Root> roots(shares.cols());
  parallel_for(shares.cols(), [&](Index k) { roots[k] = solve(weights_of(k), g, undone.col(k)); });
  undone = residuals_of(undone, basis);
  if (kinship != nullptr) undone = kinship->rotated(undone).cwiseProduct(precisions.cwiseSqrt());

  std::vector<RatioEstimate> folds;
  for (Index k = 0; k < shares.cols(); ++k) {
    const double variance = undone.col(k).squaredNorm() / (model.degrees() - 1) * weights_of(k).dot(r);
    folds.push_back({roots[k].log_fold, std::sqrt(variance) / std::abs(roots[k].derivative)});
  }
  return folds;
}

}  // namespace composcan::stats
