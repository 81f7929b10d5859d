#include "stats/trend_test.h"

#include <numbers>
#include <utility>
#include <vector>

#include "stats/matrix.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

// u = -log(rank / n) for each value that a strength can take. Tied variants share their mean rank.
std::vector<double> minus_log_rank_shares(std::span<const std::uint16_t> strengths) {
  std::vector<double> u(std::size_t{1} << 16);
  for (const std::uint16_t strength : strengths) ++u[strength];
  double better = 0;
  for (auto own = u.rbegin(); own != u.rend(); ++own) {
    const double count = *own;
    *own = -std::log((better + std::max(count, 1.0) / 2) / static_cast<double>(strengths.size()));
    better += count;
  }
  return u;
}

// The upper tail of an estimate, whose error is the sum of these independent parts.
double log_tail(double estimate, const Eigen::ArrayXd& parts) {
  const double t = estimate / std::sqrt((parts - parts.mean()).square().sum());
  if (!std::isfinite(t)) return std::nan("");
  const double half = StudentTail(static_cast<double>(parts.size() - 1)).log_p(t) - std::numbers::ln2;
  return t > 0 ? half : std::log1p(-std::exp(half));
}

}  // namespace

// The errors come from blocks of the genome. Rotation would understate the slope's, as both studies have the same LD.
TrendTest test_beyond_trend(std::span<const std::uint16_t> strengths, std::span<const std::uint8_t> indicators,
                            std::span<const std::uint32_t> blocks, std::span<const std::size_t> leads) {
  constexpr Index kFewestBlocks = 30;
  const Index n_blocks = blocks.back() + 1;
  if (n_blocks < kFewestBlocks || leads.empty()) return {};
  const std::vector<double> u = minus_log_rank_shares(strengths);
  enum Sum : std::uint8_t { kCount, kU, kSquares, kSignificant, kProducts, kSums };
  Eigen::Array<double, kSums, Eigen::Dynamic> sums = Eigen::ArrayXXd::Zero(kSums, n_blocks);
  for (std::size_t v = 0; v < strengths.size(); ++v) {
    const double x = u[strengths[v]];
    const double y = indicators[v];
    if (x >= std::numbers::ln2 && x <= 2 * std::numbers::ln10)
      sums.col(blocks[v]) += Eigen::Array<double, kSums, 1>(1, x, x * x, y, x * y);
  }
  const Eigen::ArrayXd total = sums.rowwise().sum();
  const double mean_u = total[kU] / total[kCount];
  const double spread = total[kSquares] - mean_u * total[kU];
  const double slope = (total[kProducts] - mean_u * total[kSignificant]) / spread;
  const double intercept = total[kSignificant] / total[kCount] - slope * mean_u;
  const Eigen::ArrayXd residuals = sums.row(kSignificant) - intercept * sums.row(kCount) - slope * sums.row(kU);
  const Eigen::ArrayXd products = sums.row(kProducts) - intercept * sums.row(kU) - slope * sums.row(kSquares);
  const Eigen::ArrayXd slope_parts = (products - mean_u * residuals) / spread;

  Eigen::ArrayXd excess = Eigen::ArrayXd::Zero(n_blocks);
  double leads_u = 0;
  for (const std::size_t lead : leads) {
    excess[blocks[lead]] += indicators[lead] - intercept - slope * u[strengths[lead]];
    leads_u += u[strengths[lead]] - mean_u;
  }
  return {log_tail(slope, slope_parts),
          log_tail(excess.sum(),
                   excess - static_cast<double>(leads.size()) / total[kCount] * residuals - leads_u * slope_parts)};
}

}  // namespace composcan::stats
