#pragma once

// Low-rank estimates of the two statistics, at a cost linear in n, each with the standard deviation of its error over
// permutations. docs/methods.md derives them.

#include <optional>

#include "stats/scan/permutation_moments.h"
#include "stats/scan/variant_test.h"

namespace composcan::stats {

struct Estimate {
  double value = 0;
  double error_sd = 0;

  // result(x) gives the TestResult, were x the true value.
  template <class Result>
  void write(ScreenedValues values, std::size_t variant, Result result) const {
    constexpr double kMargin = 5;  // standard deviations
    result(value).write(values.estimate[variant]);
    result(value + kMargin * error_sd).write(values.at_least[variant]);
    result(value - kMargin * error_sd).write(values.at_most[variant]);
  }
};

// One variant's dosages on a ladder of even steps from the commoner end of their range.
class DosageLadder {
 public:
  static constexpr std::uint32_t kCoarseSteps = 126;
  static constexpr std::uint32_t kFinePerCoarse = 16;
  static constexpr std::uint32_t kFineSteps = kCoarseSteps * kFinePerCoarse;  // even, so that hard calls are exact

  void fill(std::span<const float> centred, const LaneLoops& loops);

  // Adds the occupied levels and their counts to one lane of `levels` and `counts`, which grow as needed.
  void add_to_lane(std::size_t lane, std::vector<LaneRow>& levels, std::vector<LaneRow>& counts) const;

  double step = 0;                       // of the fine ladder
  double rounded_share = 0;              // of the samples that may lie between steps
  std::span<const LevelledSample> fine;  // the samples above level 0
  std::span<const LevelledSample> coarse;
  std::vector<double> gap_sums;  // at each fine level: sum_j |level - level_j|
  double mean_gap = 0;           // over pairs, in dosage

 private:
  std::vector<std::uint16_t> levels_;
  std::vector<std::uint32_t> counts_;
  std::vector<LevelledSample> fine_;
  std::vector<LevelledSample> coarse_;
};

// A's row effects exactly, and the rest U from its leading eigenvectors.
class DistanceScreen {
 public:
  // Nothing if U does not compress. The source gives U's eigenpairs.
  [[nodiscard]] static std::optional<DistanceScreen> build(const Vector& row_effects, const Matrix& rest,
                                                           const EigenpairSource& source);

  [[nodiscard]] Index rank() const { return values_.size(); }
  // S, with the error of the ladder's rounding. That of the eigenvectors left out comes on top.
  [[nodiscard]] Estimate estimate(const DosageLadder& ladder, const LaneLoops& loops,
                                  std::vector<LaneRow>& scratch) const;
  [[nodiscard]] double truncation_sd(const PairSums& centred_gap_sums) const {
    return error_.shape(centred_gap_sums).sd;
  }

 private:
  Vector row_effects_;
  Vector values_;
  std::vector<LaneRow> vectors_;  // aligned floats: `rank` for each sample
  PermutationMoments error_;
  double rounding_variance_ = 0;  // of S, for a fine step of 1
};

// K's diagonal exactly, and the rest from its leading eigenvectors.
class KernelScreen {
 public:
  // As many leading eigenpairs as a screen needs, or as are worth trying.
  [[nodiscard]] static Eigensystem eigenpairs(const Matrix& kernel, const EigenpairSource& source);

  // Nothing if K does not compress.
  [[nodiscard]] static std::optional<KernelScreen> build(const Matrix& kernel, const Eigensystem& leading,
                                                         const Matrix& basis);

  [[nodiscard]] Index rank() const { return values_.size(); }

  // q for each variant.
  void estimate(VariantBatch& batch, std::span<Estimate> out) const;

 private:
  Vector values_;
  PackedColumns vectors_;
  PackedColumns diagonal_;  // of what the eigenvectors leave
  double offset_ = 0;
  double error_sd_ = 0;
};

}  // namespace composcan::stats
