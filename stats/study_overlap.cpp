#include "stats/study_overlap.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <vector>

#include "stats/tails.h"

namespace composcan::stats {
namespace {

constexpr Index kBlocks = 20;
constexpr float kLargestZ = 4;  // so that no locus outweighs the genome

// The standard error of a weighted sum over variants, from the scatter of its parts along the genome.
double error_from_blocks(const Eigen::ArrayXd& terms, const Eigen::ArrayXd& weights) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(kBlocks);
  const double total = weights.sum();
  const double mean = terms.sum() / total;
  double before = 0;
  for (Index v = 0; v < terms.size(); before += weights[v++])
    sums[static_cast<Index>((before + weights[v] / 2) / total * kBlocks)] += terms[v] - mean * weights[v];
  return std::sqrt(sums.square().sum() * kBlocks / (kBlocks - 1));
}

}  // namespace

StudyOverlap test_overlap(const StudyEffects& a, const StudyEffects& b, std::span<const std::uint32_t> windows) {
  const Eigen::ArrayXXf d = (a.slopes - b.slopes) / (a.errors.square() + b.errors.square()).sqrt();
  const Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> known = d.isFinite() && a.errors > 0 && b.errors > 0;
  std::vector<Index> variants;
  std::map<std::uint32_t, double> in_window;
  for (Index v = 0; v < d.cols(); ++v) {
    if (!known.col(v).any()) continue;
    variants.push_back(v);
    ++in_window[windows[v]];
  }
  if (std::ssize(variants) < kBlocks) return {};
  // Each window weighs the same, as its variants are largely copies of one another.
  const Eigen::ArrayXd weights =
      Eigen::ArrayXd::NullaryExpr(std::ssize(variants), [&](Index v) { return 1 / in_window[windows[variants[v]]]; });
  const Eigen::ArrayXd roots = weights.sqrt();
  const auto weighted = [&](const Eigen::ArrayXXf& values, const Eigen::ArrayXd& by) -> Matrix {
    const Eigen::ArrayXXf filled = known.select(values, 0);
    return filled(Eigen::all, variants).cast<double>().rowwise() * by.transpose();
  };
  const Matrix z_a = weighted((a.slopes / a.errors).min(kLargestZ).max(-kLargestZ), roots);
  const Matrix z_b = weighted((b.slopes / b.errors).min(kLargestZ).max(-kLargestZ), roots);
  const Eigen::ArrayXd products = z_a.cwiseProduct(z_b).colwise().sum();
  const Eigen::ArrayXd deficits = weighted(1 - d.square().min(kLargestZ * kLargestZ), weights).colwise().sum();
  const double count = weighted(known.cast<float>(), weights).sum();
  StudyOverlap overlap{products.sum() / count, deficits.sum() / count};

  // Blocks miss LD that is longer than they are. With C the traits' covariance and L the weighted sum of r^2 over all
  // pairs of variants, the trace of M = Z_a Z_b' has the variance L tr(C^2). L shows in M - M', which is pure noise
  // even with shared people or effects: E |M - M'|^2 = 2 L (tr(C)^2 - tr(C^2)).
  const Matrix c = (outer_product(z_a, z_a) + outer_product(z_b, z_b)) / (2 * weights.sum());
  const Matrix m = outer_product(z_a, z_b);
  const double further_traits = c.trace() * c.trace() / c.squaredNorm() - 1;
  const double from_ld = further_traits > 0.1 ? (m - m.transpose()).squaredNorm() / (2 * further_traits) : 0;
  const double least_error = std::sqrt(std::max(weights.square().sum() * c.squaredNorm(), from_ld));
  const double t =
      std::min(products.sum() / std::max(error_from_blocks(products, weights), least_error),
               deficits.sum() / std::max(error_from_blocks(deficits, weights), std::numbers::sqrt2 * least_error));
  // Within one region, the traits are the only replicates.
  const double degrees = std::ssize(in_window) >= kBlocks ? kBlocks - 1 : further_traits;
  if (t > 2 && degrees >= 1) overlap.log_p = StudentTail(degrees).log_p(t) - std::numbers::ln2;
  return overlap;
}

}  // namespace composcan::stats
