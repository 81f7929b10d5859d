#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "stats/scan/packed.h"

namespace composcan::stats {

// What every variant of a stratum meets: the covariates' span, the traits, and the order in which to sort dosages.
struct SampleSpace {
  explicit SampleSpace(Matrix orthonormal_basis);

  Matrix basis;
  std::size_t n;
  std::size_t n_padded;
  Eigen::MatrixXf narrow_basis;
  PackedColumns packed_basis;
  PackedColumns traits;  // residuals of length 1
  std::vector<Comparator> network;

  // Under a mixed model: the kinship's eigenvectors, some columns of 1 / v along them, and which of those is each
  // trait's.
  PackedColumns rotation;
  PackedColumns inverse_variances;
  std::vector<std::size_t> variances_of_trait;
};

// What the guards need to know of a variant's residual r, scaled to length 1.
struct ResidualShape {
  double cubes = 0;
  double fourth_powers = 0;
  Eigen::VectorXf variances;  // r^2 as the covariates fit it, floored at 0 and scaled to mean 1; empty without any
};

// Some groups of variants on their way through the lane loops. What their tests share is computed when a test first
// asks for it. A batch belongs to one thread. Variant v is lane v % kLanes of group v / kLanes.
class VariantBatch {
 public:
  explicit VariantBatch(const SampleSpace& space) : VariantBatch(space, groups_for(space.n)) {}
  VariantBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops = loops_for<LaneLoops>());

  // Enough groups that reading a matrix from memory takes less time than using it, and no more.
  [[nodiscard]] static std::size_t groups_for(std::size_t n_samples);

  // Stores dosages - centre, with 0 for a missing one. A centre of NaN stores the dosages as they are.
  void add(std::span<const float> dosages, float centre);
  void add_from(const VariantBatch& other, std::size_t variant);
  void clear();

  // Takes the place of add(): each variant becomes M' r, of another batch's residual r and a square matrix M.
  void assign_products(const PackedColumns& m, VariantBatch& other);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool full() const { return size_ == capacity_; }
  [[nodiscard]] std::size_t n_groups() const { return round_up(size_, kLanes) / kLanes; }
  [[nodiscard]] const SampleSpace& space() const { return space_; }
  [[nodiscard]] std::size_t n_padded() const { return space_.n_padded; }
  [[nodiscard]] const LaneLoops& loops() const { return loops_; }
  [[nodiscard]] std::span<const float> row(std::size_t variant) const {
    return {&rows_[variant * space_.n_padded], space_.n};
  }

  // Each sample's mean distance in dosage from the others, up to a constant. It is exact for hard calls; other dosages
  // count as the two hard calls on either side of them.
  void mean_gaps(std::size_t variant, Eigen::VectorXf& out) const;

  // These give n_padded() rows for one group after another.
  [[nodiscard]] const LaneRow* dosages(std::size_t group = 0) {
    ready(kDosages, &VariantBatch::transpose);
    return &dosages_[group * space_.n_padded];
  }
  [[nodiscard]] const LaneRow* residuals(std::size_t group = 0) {
    ready(kResiduals, &VariantBatch::regress);
    return &residuals_[group * space_.n_padded];
  }
  [[nodiscard]] const LaneRow* squared_residuals(std::size_t group = 0) {
    ready(kSquares, &VariantBatch::square);
    return &squared_residuals_[group * space_.n_padded];
  }

  // Of the residuals r of the dosages on the covariates.
  [[nodiscard]] Vector residual(std::size_t variant);
  [[nodiscard]] double residual_squares(std::size_t variant) {
    ready(kResiduals, &VariantBatch::regress);
    return at(residual_squares_, variant);
  }
  [[nodiscard]] double residual_fourth_powers(std::size_t variant) {
    ready(kSquares, &VariantBatch::square);
    return at(fourth_powers_, variant);
  }
  [[nodiscard]] const ResidualShape& shape(std::size_t variant);

  // With less than this share of its variance left, a variant's residual is the rounding of its dosages.
  [[nodiscard]] bool collinear(std::size_t variant) {
    const double left = residual_squares(variant);
    return !(left > 1e-4 * at(squares_, variant));
  }

  // Of r with each of the space's traits, and 1 / |r|. Under a mixed model, r is whitened as the trait is.
  [[nodiscard]] const LaneTotals* correlations(std::size_t group) {
    ready(kCorrelations, &VariantBatch::correlate);
    return &correlations_[group * space_.traits.width()];
  }
  [[nodiscard]] double inverse_length(std::size_t variant, std::size_t trait) {
    ready(kCorrelations, &VariantBatch::correlate);
    return inverse_lengths_[variant / kLanes * space_.traits.width() + (space_.variances_of_trait.empty() ? 0 : trait)]
        .of[variant % kLanes];
  }

  // Of |g_i - g_j|.
  [[nodiscard]] const PairSums& centred_gap_sums(std::size_t variant) {
    ready(kGapSums, &VariantBatch::sum_gaps);
    return gap_sums_[variant];
  }

  // Scratch space for the tests: an entry for each group, and any number.
  [[nodiscard]] std::vector<LaneTotals>& totals() { return totals_; }
  [[nodiscard]] std::vector<LaneTotals>& projections() { return projections_; }

  [[nodiscard]] static double at(const std::vector<LaneTotals>& totals, std::size_t variant) {
    return totals[variant / kLanes].of[variant % kLanes];
  }

 private:
  enum Step : std::uint8_t { kDosages, kResiduals, kSquares, kCorrelations, kGapSums, kSteps };

  void ready(Step step, void (VariantBatch::*compute)()) {
    if (done_[step]) return;
    (this->*compute)();
    done_[step] = true;
  }
  void transpose();
  void regress();
  void square();
  void correlate();
  void correlate_whitened(std::size_t group);
  void sum_gaps();

  const SampleSpace& space_;
  const LaneLoops& loops_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  std::bitset<kSteps> done_;
  std::vector<float> rows_;
  std::vector<float> centres_;
  std::vector<LaneRow> dosages_;
  std::vector<LaneRow> residuals_;
  std::vector<LaneRow> squared_residuals_;
  std::vector<LaneRow> scratch_rows_;
  std::vector<LaneKeys> keys_;
  std::vector<LaneTotals> coefficients_;
  std::vector<LaneTotals> squares_;
  std::vector<LaneTotals> residual_squares_;
  std::vector<LaneTotals> fourth_powers_;
  std::vector<LaneTotals> inverse_lengths_;
  std::vector<LaneTotals> correlations_;
  std::vector<PairSums> gap_sums_;
  std::vector<ResidualShape> shapes_;
  std::vector<bool> has_shape_;
  Eigen::ArrayXf unit_residual_;
  std::vector<LaneTotals> totals_;
  std::vector<LaneTotals> projections_;
};

}  // namespace composcan::stats
