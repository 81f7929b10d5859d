#pragma once

#include <span>
#include <vector>

#include "stats/scan/packed.h"

namespace composcan::stats {

// What every variant of a scan is held against: the covariates' span, and the order in which to sort dosages.
struct SampleSpace {
  explicit SampleSpace(Matrix orthonormal_basis);

  Matrix basis;
  std::size_t n;
  std::size_t n_padded;
  PackedColumns packed_basis;
  std::vector<Comparator> network;
};

// Some groups of variants on their way through the lane loops, with all that their tests share. It belongs to one
// thread. Variant v is lane v % kLanes of group v / kLanes.
class VariantBatch {
 public:
  VariantBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops = loops_for<LaneLoops>());

  // Enough groups that reading a matrix from memory takes less time than using it, and no more.
  [[nodiscard]] static std::size_t groups_for(std::size_t n_samples);

  // Stores dosages - centre, with 0 for a missing one.
  void add(std::span<const float> dosages, float centre);
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool full() const { return size_ == capacity_; }
  [[nodiscard]] std::size_t n_groups() const { return round_up(size_, kLanes) / kLanes; }
  [[nodiscard]] std::size_t n_padded() const { return space_.n_padded; }
  [[nodiscard]] const LaneLoops& loops() const { return loops_; }
  [[nodiscard]] std::span<const float> row(std::size_t variant) const {
    return {&rows_[variant * space_.n_padded], space_.n};
  }

  // Each step fills what is listed below it. They go in this order, as the second borrows the third's space.
  void transpose();
  [[nodiscard]] const LaneRow* dosages(std::size_t group = 0) const { return &dosages_[group * space_.n_padded]; }

  void sum_gaps();
  [[nodiscard]] const PairSums& centred_gap_sums(std::size_t variant) const { return gap_sums_[variant]; }

  void regress_on_covariates();
  [[nodiscard]] const LaneRow* residuals(std::size_t group = 0) const { return &residuals_[group * space_.n_padded]; }
  [[nodiscard]] Vector residual(std::size_t variant) const;
  [[nodiscard]] double residual_squares(std::size_t variant) const { return at(residual_squares_, variant); }
  [[nodiscard]] bool collinear(std::size_t variant) const;

  // Scratch space for the tests, with one entry for each group.
  [[nodiscard]] std::vector<LaneTotals>& totals() { return totals_; }
  [[nodiscard]] std::vector<LaneTotals>& projections() { return projections_; }

  [[nodiscard]] static double at(const std::vector<LaneTotals>& totals, std::size_t variant) {
    return totals[variant / kLanes].of[variant % kLanes];
  }

 private:
  const SampleSpace& space_;
  const LaneLoops& loops_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  std::vector<float> rows_;
  std::vector<LaneRow> dosages_;
  std::vector<LaneRow> residuals_;
  std::vector<LaneKeys> keys_;
  std::vector<LaneTotals> squares_;
  std::vector<LaneTotals> residual_squares_;
  std::vector<PairSums> gap_sums_;
  std::vector<LaneTotals> totals_;
  std::vector<LaneTotals> projections_;
};

}  // namespace composcan::stats
