#include "stats/scan/screen.h"

#include <algorithm>
#include <cmath>

namespace composcan::stats {
namespace {

constexpr Index kRankStep = kSamplePadding;

// Errors at which few variants have to be computed again for their precision alone: of Z, and of q in null sds.
constexpr double kWantedZError = 0.0026;
constexpr double kWantedKernelError = 0.015;
constexpr double kUsableKernelError = 0.04;

// The sum of squares of a matrix off its diagonal, once its first `rank` eigenpairs are taken out.
class Remainder {
 public:
  explicit Remainder(const Matrix& m) : diagonal_(m.diagonal()), squares_(m.squaredNorm()) {}

  [[nodiscard]] Vector diagonal(const Eigensystem& leading, Index rank) const {
    return diagonal_ - leading.vectors.leftCols(rank).cwiseAbs2() * leading.values.head(rank);
  }
  [[nodiscard]] double squares(const Eigensystem& leading, Index rank) const {
    return std::max(squares_ - leading.values.head(rank).squaredNorm() - diagonal(leading, rank).squaredNorm(), 0.0);
  }

  // The least rank that leaves no more than `allowed`.
  [[nodiscard]] std::optional<Index> rank_for(const Eigensystem& leading, double allowed) const {
    for (Index rank = kRankStep; rank <= leading.values.size(); rank += kRankStep) {
      if (squares(leading, rank) <= allowed) return rank;
    }
    return std::nullopt;
  }

  // More pairs than the rank in the end, since the last are rough. A rank beyond n / 5 would save too little.
  [[nodiscard]] Eigensystem enough_pairs(const EigenpairSource& source, double allowed) const {
    const Index most = std::min<Index>(576, diagonal_.size() / 5 / kRankStep * kRankStep);
    for (Index count = std::min<Index>(96, most);; count = std::min(3 * count, most)) {
      Eigensystem leading = source(count);
      if (count == most || rank_for(leading, allowed)) return leading;
    }
  }

 private:
  Vector diagonal_;
  double squares_;
};

}  // namespace

void DosageLadder::fill(std::span<const float> centred, const LaneLoops& loops) {
  const std::size_t n = centred.size();
  const DosageSummary range = loops.summarise(centred.data(), n);
  const bool from_below = -range.lowest <= range.highest;
  step = (double{range.highest} - range.lowest) / kFineSteps;
  levels_.resize(n);
  loops.level(centred.data(), n, from_below ? range.lowest : range.highest,
              static_cast<float>((from_below ? 1 : -1) / step), levels_.data());

  fine_.resize(n + 1);
  coarse_.resize(n + 1);
  std::size_t n_fine = 0;
  for (std::uint32_t i = 0; i < n; ++i) {
    fine_[n_fine] = {i, levels_[i]};
    n_fine += levels_[i] > 0 ? 1 : 0;
  }
  fine = std::span(fine_).first(n_fine);
  counts_.assign(kFineSteps + 1, 0);
  counts_[0] = static_cast<std::uint32_t>(n - n_fine);
  std::size_t n_coarse = 0;
  std::int64_t total = 0;
  for (const LevelledSample sample : fine) {
    ++counts_[sample.level];
    total += sample.level;
    coarse_[n_coarse] = {sample.sample, (sample.level + kFinePerCoarse / 2) / kFinePerCoarse};
    n_coarse += sample.level >= kFinePerCoarse / 2 ? 1 : 0;
  }
  coarse = std::span(coarse_).first(n_coarse);
  rounded_share = 1 - (counts_[0] + counts_[kFineSteps / 2] + counts_[kFineSteps]) / static_cast<double>(n);

  // One step up takes a level further from those at or below it, and nearer to the rest.
  gap_sums.resize(kFineSteps + 1);
  std::int64_t slope = -static_cast<std::int64_t>(n);
  std::int64_t all_gaps = 0;
  for (std::size_t level = 0; level <= kFineSteps; ++level) {
    gap_sums[level] = static_cast<double>(total);
    all_gaps += total * counts_[level];
    slope += std::int64_t{2} * counts_[level];
    total += slope;
  }
  mean_gap = step * static_cast<double>(all_gaps) / static_cast<double>(n * (n - 1));
}

void DosageLadder::add_to_lane(std::size_t lane, std::vector<LaneRow>& levels, std::vector<LaneRow>& counts) const {
  std::size_t row = 0;
  for (std::size_t level = 0; level <= kFineSteps; ++level) {
    if (counts_[level] == 0) continue;
    if (row == levels.size()) {
      levels.emplace_back();
      counts.emplace_back();
    }
    levels[row].of[lane] = static_cast<float>(step * static_cast<double>(level));
    counts[row++].of[lane] = static_cast<float>(counts_[level]);
  }
}

std::optional<DistanceScreen> DistanceScreen::build(const Vector& row_effects, const Matrix& rest,
                                                    const EigenpairSource& source) {
  // Var S is about n^2 |a|^2 var(row part of B) + |U|^2 var(rest of B) / 2; for common variants the second variance
  // is up to six times the first.
  constexpr double kRestOverRows = 6;
  const auto n = static_cast<double>(rest.rows());
  const double row_variance = n * n * row_effects.squaredNorm();
  const double allowed = kWantedZError * kWantedZError * (2 * row_variance / kRestOverRows + rest.squaredNorm());
  const Remainder remainder(rest);
  const Eigensystem leading = remainder.enough_pairs(source, allowed);
  const auto rank = remainder.rank_for(leading, allowed);
  if (!rank) return std::nullopt;

  DistanceScreen screen;
  screen.row_effects_ = row_effects;
  screen.values_ = leading.values.head(*rank);
  screen.vectors_.resize(round_up(rest.rows() * *rank, kLanes) / kLanes);
  Eigen::Map<Eigen::MatrixXf>(screen.vectors_[0].of, *rank, rest.rows()) =
      leading.vectors.leftCols(*rank).transpose().cast<float>();
  screen.error_ = PermutationMoments({.s2 = remainder.squares(leading, *rank)}, n);
  // Rounding to a step h moves a gap by a variance of h^2 / 6.
  screen.rounding_variance_ = (row_variance + rest.squaredNorm() * std::pow(DosageLadder::kFinePerCoarse, 2) / 2) / 6;
  return screen;
}

// For u that sums to 0: sum_{i<j} u_i u_j |g_i - g_j| = -integral of C(t)^2, with C(t) the sum of u over g > t. The
// last term restores the mean of 0, which the eigenvectors' own diagonal would shift.
Estimate DistanceScreen::estimate(const DosageLadder& ladder, const LaneLoops& loops,
                                  std::vector<LaneRow>& scratch) const {
  constexpr std::size_t kLevels = DosageLadder::kCoarseSteps + 1;
  const auto width = static_cast<std::size_t>(rank());
  scratch.resize(round_up((2 * kLevels + 1) * width, kLanes) / kLanes);
  float* integrals = scratch[0].of;
  loops.sum_squared_tails(vectors_[0].of, width, ladder.coarse.data(), ladder.coarse.size(), kLevels, integrals + width,
                          integrals);
  const double rest =
      -values_.dot(Eigen::Map<Eigen::VectorXf>(integrals, rank()).cast<double>()) * DosageLadder::kFinePerCoarse;

  std::array<double, 4> rows{};  // independent sums; the row effects add up to 0, so level 0 can count as none
  for (std::size_t i = 0; i < ladder.fine.size(); ++i) {
    rows[i % rows.size()] +=
        row_effects_[ladder.fine[i].sample] * (ladder.gap_sums[ladder.fine[i].level] - ladder.gap_sums[0]);
  }

  return {ladder.step * (rows[0] + rows[1] + rows[2] + rows[3] + rest) + ladder.mean_gap * values_.sum() / 2,
          ladder.step * std::sqrt(rounding_variance_ * (ladder.rounded_share + 0.1))};
}

Eigensystem KernelScreen::eigenpairs(const Matrix& kernel, const EigenpairSource& source) {
  return Remainder(kernel).enough_pairs(source, std::pow(kWantedKernelError * kernel.norm(), 2));
}

std::optional<KernelScreen> KernelScreen::build(const Matrix& kernel, const Eigensystem& leading, const Matrix& basis) {
  const Remainder remainder(kernel);
  const double norm = kernel.norm();
  const Index rank =
      remainder.rank_for(leading, std::pow(kWantedKernelError * norm, 2)).value_or(leading.values.size());
  const double left = std::sqrt(remainder.squares(leading, rank));
  if (left > kUsableKernelError * norm) return std::nullopt;

  KernelScreen screen;
  const auto degrees = static_cast<double>(basis.rows() - basis.cols());
  const Vector diagonal = remainder.diagonal(leading, rank);
  screen.values_ = leading.values.head(rank);
  screen.vectors_ = PackedColumns(leading.vectors.leftCols(rank));
  screen.diagonal_ = PackedColumns(diagonal);
  screen.offset_ = diagonal.dot(basis.rowwise().squaredNorm()) / degrees;  // the mean of the pairs that are left out
  screen.error_sd_ = std::sqrt(2.0) * (left + 1e-4 * norm) / degrees;      // with room for single precision
  return screen;
}

void KernelScreen::estimate(VariantBatch& batch, std::span<Estimate> out) const {
  std::vector<LaneTotals>& projections = batch.projections();
  diagonal_.project(batch.loops(), batch.squared_residuals(), batch.n_groups(), projections);
  for (std::size_t group = 0; group < batch.n_groups(); ++group)
    batch.totals()[group] = projections[group * diagonal_.width()];
  vectors_.project(batch.loops(), batch.residuals(), batch.n_groups(), projections);
  for (std::size_t v = 0; v < batch.size(); ++v) {
    double sum = VariantBatch::at(batch.totals(), v);
    for (Index k = 0; k < rank(); ++k)
      sum += values_[k] * std::pow(projections[v / kLanes * vectors_.width() + k].of[v % kLanes], 2);
    out[v] = {sum / batch.residual_squares(v) + offset_, error_sd_};
  }
}

}  // namespace composcan::stats
