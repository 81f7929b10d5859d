#pragma once

#include "stats/batches/variant_batch.h"

namespace composcan::stats {

// Holds every sample's dosage with a variant in each vector lane, as the loops over all pairs of samples need.
class LaneBatch final : public VariantBatch {
 public:
  explicit LaneBatch(const SampleSpace& space) : LaneBatch(space, groups_for(space.n)) {}
  LaneBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops = loops_for<LaneLoops>());

  // Enough groups that reading a matrix from memory takes less time than using it, and no more.
  [[nodiscard]] static std::size_t groups_for(std::size_t n_samples);

  // A centre of NaN stores the dosages as they are.
  void add(std::span<const float> dosages, float centre) override;
  void clear() override;
  // Takes the place of add(): each variant becomes another batch's residual, whitened.
  void assign_whitened(const LaneWhitener& whiten, LaneBatch& other);

  void in_lanes(const LaneUser& use) override { use(*this, 0); }

  [[nodiscard]] std::size_t n_padded() const { return space_.n_padded; }
  [[nodiscard]] std::span<const float> row(std::size_t variant) const {
    return {&rows_[variant * space_.n_padded], space_.n};
  }
  [[nodiscard]] std::span<const float> centred_dosages(std::size_t variant) override { return row(variant); }
  [[nodiscard]] std::optional<GapFit> gap_fit(std::size_t variant, std::size_t trait) override;

  // These give n_padded() rows for one group after another.
  [[nodiscard]] const LaneRow* dosages(std::size_t group = 0) {
    if (!has_dosages_) transpose();
    return &dosages_[group * space_.n_padded];
  }
  [[nodiscard]] const LaneRow* residuals(std::size_t group = 0) {
    need_residuals();
    return &residuals_[group * space_.n_padded];
  }
  [[nodiscard]] Vector residual(std::size_t variant);

  // Of |g_i - g_j|.
  [[nodiscard]] const PairSums& centred_gap_sums(std::size_t variant) {
    if (gap_sums_.empty()) sum_gaps();
    return gap_sums_[variant];
  }

  // Scratch space for the tests: an entry for each group, and any number.
  [[nodiscard]] std::vector<LaneTotals>& totals() { return totals_; }
  [[nodiscard]] std::vector<LaneTotals>& projections() { return projections_; }

 private:
  void regress() override;
  void multiply() override;
  void sum_information(std::size_t group, std::vector<LaneTotals>& out) override;
  void measure(std::size_t variant, ResidualShape& shape) override;
  void transpose();
  void sum_gaps();

  bool has_dosages_ = false;
  std::vector<float> rows_;
  std::vector<LaneRow> dosages_;
  std::vector<LaneRow> residuals_;

  std::vector<LaneKeys> keys_;
  std::vector<LaneTotals> coefficients_;
  std::vector<PairSums> gap_sums_;
  std::unique_ptr<LaneBatch> mean_gaps_;
  Eigen::ArrayXf unit_residual_;
  Eigen::VectorXf beside_ancestry_;
  std::vector<LaneTotals> totals_;
  std::vector<LaneTotals> projections_;
};

}  // namespace composcan::stats
