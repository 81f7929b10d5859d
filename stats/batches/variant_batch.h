#pragma once

#include <span>
#include <vector>

#include "stats/batches/sample_space.h"

namespace composcan::stats {

// What the guards need to know of a variant's residual r, scaled to length 1.
struct ResidualShape {
  double cubes = 0;
  double fourth_powers = 0;
  double sixth_powers = 0;
  FittedVariances variances;
};

// Of h, each sample's mean distance in dosage from the others.
struct GapFit {
  double correlation = 0;  // with a trait
  double cubes = 0;        // of its residual scaled to length 1
};

class LaneBatch;

// Some variants on their way through the tests. What those share is computed when a test first asks for it. A batch
// belongs to one thread. Variant v is lane v % kLanes of group v / kLanes.
class VariantBatch {
 public:
  virtual ~VariantBatch() = default;

  // NaN is a missing dosage, and counts as the centre.
  virtual void add(std::span<const float> dosages, float centre) = 0;
  virtual void clear();

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool full() const { return size_ == centres_.size(); }
  [[nodiscard]] std::size_t n_groups() const { return round_up(size_, kLanes) / kLanes; }
  [[nodiscard]] const SampleSpace& space() const { return space_; }
  [[nodiscard]] const LaneLoops& loops() const { return loops_; }

  // Dosages less their centre. They last until the next call.
  [[nodiscard]] virtual std::span<const float> centred_dosages(std::size_t variant) = 0;
  // Calls use(lanes, first) until it has had every variant with all its dosages; `first` is the place of lane 0.
  using LaneUser = std::function<void(LaneBatch& lanes, std::size_t first)>;
  virtual void in_lanes(const LaneUser& use) = 0;

  // Each sample's mean distance in dosage from the others, up to a constant. It is exact for hard calls; other dosages
  // count as the two hard calls on either side of them.
  void mean_gaps(std::size_t variant, Eigen::VectorXf& out);
  // Nothing if that is the same for everybody, once the covariates are taken out.
  [[nodiscard]] virtual std::optional<GapFit> gap_fit(std::size_t variant, std::size_t trait) = 0;

  // Of the residuals r of the dosages on the covariates.
  [[nodiscard]] double residual_squares(std::size_t variant) {
    need_residuals();
    return at(residual_squares_, variant);
  }
  [[nodiscard]] const ResidualShape& shape(std::size_t variant);
  [[nodiscard]] bool collinear(std::size_t variant) {
    const double left = residual_squares(variant);
    return is_rounding(left, at(squares_, variant));
  }

  // Of r with each of the space's traits, and 1 / |r|. Under a mixed model, r is whitened as the trait is.
  [[nodiscard]] const LaneTotals* correlations(std::size_t group) {
    need_correlations();
    return &correlations_[group * space_.width];
  }
  [[nodiscard]] double inverse_length(std::size_t variant, std::size_t trait) {
    need_correlations();
    return inverse_lengths_[variant / kLanes * space_.width + (space_.information ? trait : 0)].of[variant % kLanes];
  }

  [[nodiscard]] static double at(const std::vector<LaneTotals>& totals, std::size_t variant) {
    return totals[variant / kLanes].of[variant % kLanes];
  }

 protected:
  VariantBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops);

  // Fills squares_ and residual_squares_.
  virtual void regress() = 0;
  // Fills correlations_ with the products of r and the traits.
  virtual void multiply() = 0;
  // Under a mixed model: r' V^-1 r at each of the space's steps.
  virtual void sum_information(std::size_t group, std::vector<LaneTotals>& out) = 0;
  virtual void measure(std::size_t variant, ResidualShape& shape) = 0;

  // With less than this share of its variance left, a variant's residual is the rounding of its dosages.
  [[nodiscard]] static bool is_rounding(double left, double whole) { return !(left > 1e-4 * whole); }
  [[nodiscard]] bool is_flat_gap(double left, double whole) const {
    return is_rounding(left, whole) || left < 1e-8 * static_cast<double>(space_.n);
  }
  // Fills the powers from a residual of length 1, and overwrites it with its squares.
  static void sum_powers(Eigen::ArrayXf& residual, ResidualShape& shape);

  void need_residuals() {
    if (has_residuals_) return;
    regress();
    has_residuals_ = true;
  }

  const SampleSpace& space_;
  const LaneLoops& loops_;
  std::size_t size_ = 0;
  std::vector<float> centres_;
  std::vector<LaneTotals> squares_;
  std::vector<LaneTotals> residual_squares_;
  std::vector<LaneTotals> correlations_;
  LaneScratch scratch_;

 private:
  void need_correlations() {
    if (!has_correlations_) correlate();
  }
  void correlate();

  bool has_residuals_ = false;
  bool has_correlations_ = false;
  std::vector<LaneTotals> inverse_lengths_;
  std::vector<LaneTotals> information_;
  std::vector<ResidualShape> shapes_;
  std::vector<bool> has_shape_;
};

}  // namespace composcan::stats
