#include "stats/batches/lane_batch.h"

#include <algorithm>

#include "stats/distributions/permutation_moments.h"

namespace composcan::stats {

LaneBatch::LaneBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops)
    : VariantBatch(space, n_groups, loops),
      rows_(n_groups * kLanes * space.n_padded),
      dosages_(n_groups * space.n_padded),
      residuals_(dosages_.size()),
      unit_residual_(space.n),
      totals_(n_groups) {}

std::size_t LaneBatch::groups_for(std::size_t n_samples) { return n_samples <= 1000 ? 2 : n_samples <= 50'000 ? 4 : 1; }

void LaneBatch::add(std::span<const float> dosages, float centre) {
  centres_[size_] = centre;
  float* row = &rows_[size_++ * space_.n_padded];
  if (std::isnan(centre)) {
    std::ranges::copy(dosages, row);
  } else {
    loops_.centre(dosages.data(), space_.n, centre, row);
  }
}

void LaneBatch::clear() {
  VariantBatch::clear();
  has_dosages_ = false;
  gap_sums_.clear();
  if (mean_gaps_) mean_gaps_->clear();
}

void LaneBatch::assign_whitened(const LaneWhitener& whiten, LaneBatch& other) {
  clear();
  size_ = other.size_;
  for (std::size_t group = 0; group < n_groups(); ++group)
    whiten(loops_, other.residuals(group), scratch_, &dosages_[group * space_.n_padded]);
  has_dosages_ = true;
}

std::optional<GapFit> LaneBatch::gap_fit(std::size_t variant, std::size_t trait) {
  if (!mean_gaps_) mean_gaps_ = std::make_unique<LaneBatch>(space_, totals_.size(), loops_);
  LaneBatch& gaps = *mean_gaps_;
  for (Eigen::VectorXf h; gaps.size() < size_;) {
    mean_gaps(gaps.size(), h);
    gaps.add({h.data(), space_.n}, 0);
  }
  const double left = gaps.residual_squares(variant);
  if (is_flat_gap(left, at(gaps.squares_, variant))) return std::nullopt;
  return GapFit{gaps.correlations(variant / kLanes)[trait].of[variant % kLanes], gaps.shape(variant).cubes};
}

void LaneBatch::transpose() {
  const std::size_t n = space_.n_padded;
  for (std::size_t group = 0; group < n_groups(); ++group)
    loops_.transpose(&rows_[group * kLanes * n], n, &dosages_[group * n]);
  has_dosages_ = true;
}

void LaneBatch::regress() {
  const PackedColumns& basis = space_.packed_basis;
  for (std::size_t group = 0; group < n_groups(); ++group) {
    basis.project(loops_, dosages(group), 1, coefficients_);
    loops_.subtract(basis.data(), basis.n_panels(), space_.n_padded, coefficients_.data(), dosages(group),
                    &residuals_[group * space_.n_padded], &squares_[group], &residual_squares_[group]);
  }
}

Vector LaneBatch::residual(std::size_t variant) {
  const LaneRow* group = residuals(variant / kLanes);
  return Vector::NullaryExpr(static_cast<Index>(space_.n),
                             [&](Index i) { return double{group[i].of[variant % kLanes]}; });
}

void LaneBatch::measure(std::size_t variant, ResidualShape& shape) {
  Eigen::ArrayXf& r = unit_residual_;
  const auto scale = static_cast<float>(1 / std::sqrt(residual_squares(variant)));
  const LaneRow* group = residuals(variant / kLanes);
  for (Index i = 0; i < r.size(); ++i) r[i] = group[i].of[variant % kLanes] * scale;
  const Eigen::MatrixXf& basis = space_.guard_basis;
  const auto ancestry = basis.rightCols(basis.cols() - space_.basis.cols());
  // The mixed model gives almost no weight to the part of r that follows ancestry.
  if (ancestry.cols() > 0) beside_ancestry_ = r.matrix() - ancestry * (ancestry.transpose() * r.matrix());
  sum_powers(r, shape);
  if (ancestry.cols() > 0) r = beside_ancestry_.array().square();
  if (basis.cols() == 1) return;
  Eigen::VectorXf& variances = shape.variances.by_sample;
  variances.noalias() = basis * (basis.transpose() * r.matrix());
  variances = variances.cwiseMax(0);
  variances /= variances.mean();
}

void LaneBatch::multiply() { space_.traits.project(loops_, residuals(), n_groups(), correlations_); }

void LaneBatch::sum_information(std::size_t group, std::vector<LaneTotals>& out) {
  space_.information(loops_, residuals(group), scratch_, out);
}

void LaneBatch::sum_gaps() {
  keys_.resize(space_.n);
  scratch_.rows.resize(space_.n_padded);
  gap_sums_.resize(n_groups() * kLanes);
  const std::vector<Comparator>& network = space_.network();
  for (std::size_t group = 0; group < n_groups(); ++group) {
    loops_.sort(network.data(), network.size(), dosages(group), space_.n, keys_.data(), scratch_.rows.data());
    loops_.gap_sums(scratch_.rows.data(), space_.n, &gap_sums_[group * kLanes]);
  }
  for (std::size_t variant = 0; variant < size_; ++variant)
    gap_sums_[variant] = centred(gap_sums_[variant], static_cast<double>(space_.n));
}

}  // namespace composcan::stats
