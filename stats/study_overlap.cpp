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

float capped_z(const StudyEffects& study, Index trait, Index variant) {
  return std::clamp(study.slopes(trait, variant) / study.errors(trait, variant), -kLargestZ, kLargestZ);
}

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
  const auto is_known = [&](Index trait, Index v) {
    return std::isfinite(d(trait, v)) && a.errors(trait, v) > 0 && b.errors(trait, v) > 0;
  };
  const std::vector<Index> traits = index_range(d.rows());
  std::vector<Index> variants;
  std::map<std::uint32_t, double> in_window;
  for (Index v = 0; v < d.cols(); ++v) {
    if (std::ranges::none_of(traits, [&](Index trait) { return is_known(trait, v); })) continue;
    variants.push_back(v);
    ++in_window[windows[v]];
  }
  if (std::ssize(variants) < kBlocks) return {};
  // Each window weighs the same, as its variants are largely copies of one another.
  Eigen::ArrayXd weights(std::ssize(variants));
  Eigen::ArrayXd products(weights.size());
  Eigen::ArrayXd deficits(weights.size());
  Matrix z_a = Matrix::Zero(d.rows(), weights.size());
  Matrix z_b = z_a;
  Matrix deficit_terms = z_a;
  Matrix counted = z_a;
  for (Index k = 0; k < weights.size(); ++k) {
    const Index v = variants[k];
    weights[k] = 1 / in_window[windows[v]];
    for (const Index trait : traits) {
      if (!is_known(trait, v)) continue;
      z_a(trait, k) = capped_z(a, trait, v) * std::sqrt(weights[k]);
      z_b(trait, k) = capped_z(b, trait, v) * std::sqrt(weights[k]);
      deficit_terms(trait, k) = (1 - std::min(d(trait, v) * d(trait, v), kLargestZ * kLargestZ)) * weights[k];
      counted(trait, k) = weights[k];
    }
    products[k] = z_a.col(k).dot(z_b.col(k));
    deficits[k] = deficit_terms.col(k).sum();
  }
  const double count = counted.sum();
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
