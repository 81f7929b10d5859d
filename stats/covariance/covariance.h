#pragma once

// The covariance of a trait between samples: V = h2 Phi + (1 - h2) I, for a kinship Phi and the trait's heritability
// h2.

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "stats/loops/lane_loops.h"
#include "stats/matrix.h"

namespace composcan::stats {

// Heritabilities are steps of 0.025 from 0 to 0.95, so that traits share the cost of a variant's information.
inline constexpr Index kHeritabilitySteps = 39;
[[nodiscard]] constexpr double heritability_of(Index step) { return 0.025 * static_cast<double>(step); }

// A step for each of some traits.
using Steps = std::vector<Index>;

struct WhitenedTraits {
  Matrix values;  // V^(-1/2) y
  Steps steps;
  // On the standard errors of each trait's correlations. It is 1 unless the best heritability lies beyond the last
  // step, as when duplicates have nearly the same composition.
  Vector error_factors;
};

// One thread's scratch space for the functions on lanes.
struct LaneScratch {
  std::vector<LaneTotals> products;
  std::vector<LaneRow> rows;
};

// From one group of variants' residuals r: r' V^-1 r at each of some steps.
using LaneInformation = std::function<void(const LaneLoops&, const LaneRow*, LaneScratch&, std::vector<LaneTotals>&)>;
// From the same: V^(-1/2) r.
using LaneWhitener = std::function<void(const LaneLoops&, const LaneRow*, LaneScratch&, LaneRow*)>;

// This class is the independent kind, for which V = I at its only step, 0. mixed_covariance.h has the other kinds.
class Covariance {
 public:
  enum class Kind : std::uint8_t { independent, families, dense };

  virtual ~Covariance() = default;

  [[nodiscard]] virtual Kind kind() const { return Kind::independent; }
  [[nodiscard]] bool is_mixed() const { return kind() != Kind::independent; }

  // Each trait's step of highest restricted likelihood.
  [[nodiscard]] virtual Steps fit(const Matrix& traits) const { return Steps(traits.cols()); }
  [[nodiscard]] virtual WhitenedTraits whiten(const Matrix& traits) const {
    return {traits, fit(traits), Vector::Ones(traits.cols())};
  }

  // V^-1 x for each step. A single column is used for all steps.
  [[nodiscard]] virtual Matrix solve(const Matrix& columns, const Steps& steps) const {
    return columns.replicate(1, columns.cols() == 1 ? std::ssize(steps) : 1);
  }
  // The same from V^(-1/2) y, over its error factor. Genotypes that meet the result need no whitening.
  [[nodiscard]] virtual Matrix solve_whitened(const Matrix& whitened, const Steps&) const { return whitened; }

  // x' V^-1 x, with a row for each step and a column for each x.
  [[nodiscard]] virtual Matrix information(const Matrix& columns) const { return column_squares(columns).transpose(); }
  // x' V x / x' x
  [[nodiscard]] virtual double variance_ratio(const Vector&, Index /*step*/) const { return 1; }

  // Axes of ancestry, or of the largest families, that the covariates leave.
  [[nodiscard]] virtual Matrix ancestry() const { return {}; }

  // Among families: their members. lane_information() then takes their rows alone, and gives what they add to r' r.
  [[nodiscard]] virtual std::span<const Index> related() const { return {}; }

  // Both are empty for independent samples. The covariance must outlive them.
  [[nodiscard]] virtual LaneInformation lane_information(const Steps&) const { return {}; }
  [[nodiscard]] virtual LaneWhitener lane_whitener(Index /*step*/) const { return {}; }
};

using SharedCovariance = std::shared_ptr<const Covariance>;

[[nodiscard]] inline SharedCovariance independent_samples() { return std::make_shared<Covariance>(); }

}  // namespace composcan::stats
