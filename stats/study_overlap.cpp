#include "stats/study_overlap.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "stats/tails.h"

namespace composcan::stats {
namespace {

constexpr Index kBlocks = 20;
constexpr float kLargestZ = 4;  // so that no locus outweighs the genome

// The standard error of a sum over variants, from the scatter of its parts along the genome.
double error_from_blocks(const Eigen::ArrayXd& terms) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(kBlocks);
  const double mean = terms.mean();
  for (Index v = 0; v < terms.size(); ++v) sums[v * kBlocks / terms.size()] += terms[v] - mean;
  return std::sqrt(sums.square().sum() * kBlocks / (kBlocks - 1));
}

}  // namespace

StudyOverlap test_overlap(const StudyEffects& a, const StudyEffects& b, std::span<const std::uint32_t> windows) {
  const Eigen::ArrayXXf d = (a.slopes - b.slopes) / (a.errors.square() + b.errors.square()).sqrt();
  const Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> known = d.isFinite() && a.errors > 0 && b.errors > 0;
  std::vector<Index> variants;
  Index n_windows = 0;
  for (Index v = 0; v < d.cols(); ++v) {
    if (!known.col(v).any()) continue;
    n_windows += variants.empty() || windows[v] != windows[variants.back()] ? 1 : 0;
    variants.push_back(v);
  }
  if (std::ssize(variants) < kBlocks) return {};
  const auto kept = [&](const Eigen::ArrayXXf& values) -> Matrix {
    const Eigen::ArrayXXf filled = known.select(values, 0);
    return filled(Eigen::all, variants).cast<double>();
  };
  const Matrix z_a = kept((a.slopes / a.errors).min(kLargestZ).max(-kLargestZ));
  const Matrix z_b = kept((b.slopes / b.errors).min(kLargestZ).max(-kLargestZ));
  const Eigen::ArrayXd products = z_a.cwiseProduct(z_b).colwise().sum();
  const Eigen::ArrayXd deficits = kept(1 - d.square().min(kLargestZ * kLargestZ)).colwise().sum();
  const auto count = static_cast<double>(known.count());
  StudyOverlap overlap{products.sum() / count, deficits.sum() / count};

  // Blocks miss LD that is longer than they are. With C the traits' covariance and L the sum of r^2 over all pairs of
  // variants, the trace of M = Z_a Z_b' has the variance L tr(C^2). L shows in M - M', which is pure noise even with
  // shared people or effects: E |M - M'|^2 = 2 L (tr(C)^2 - tr(C^2)).
  const auto n = static_cast<double>(variants.size());
  const Matrix c = (z_a * z_a.transpose() + z_b * z_b.transpose()) / (2 * n);
  const Matrix m = z_a * z_b.transpose();
  const double further_traits = c.trace() * c.trace() / c.squaredNorm() - 1;
  const double from_ld = further_traits > 0.1 ? (m - m.transpose()).squaredNorm() / (2 * further_traits) : 0;
  const double least_error = std::sqrt(std::max(n * c.squaredNorm(), from_ld));
  const double t = std::min(products.sum() / std::max(error_from_blocks(products), least_error),
                            deficits.sum() / std::max(error_from_blocks(deficits), std::numbers::sqrt2 * least_error));
  // Within one region, the traits are the only replicates.
  const double degrees = n_windows >= kBlocks ? kBlocks - 1 : further_traits;
  if (t > 2 && degrees >= 1) overlap.log_p = StudentTail(degrees).log_p(t) - std::numbers::ln2;
  return overlap;
}

}  // namespace composcan::stats
