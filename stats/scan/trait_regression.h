#pragma once

#include "stats/scan/variant_test.h"
#include "stats/tails.h"

namespace composcan::stats {

// Least squares of each of some traits on the covariates and the dosage.
class TraitRegression {
 public:
  TraitRegression(NullModel& model, const Matrix& values);

  [[nodiscard]] const TraitBlock& traits() const { return traits_; }

  [[nodiscard]] double correlation(VariantBatch& batch, std::size_t variant, Index trait) const {
    return batch.correlations(variant / kLanes)[traits_.first + trait].of[variant % kLanes];
  }

  // Two-sided, by the t test of a partial correlation.
  [[nodiscard]] double log_p(double correlation) const { return tail_.log_p(correlation / noise(correlation)); }

  // Writes each trait's slope, standard error and log p. All are NaN for a trait that the covariates explain.
  static constexpr std::size_t kColumns = 3;
  [[nodiscard]] Runner runner() const;

  // Those columns, each named by its prefix and its trait.
  [[nodiscard]] static std::vector<TestColumn> columns_of_each(const std::array<std::string, kColumns>& prefixes,
                                                               const std::vector<std::string>& names, bool is_main_p);

  [[nodiscard]] Permuter permuter(Index trait) const;

 private:
  [[nodiscard]] double noise(double correlation) const {
    constexpr double kSinglePrecision = 1e-7;
    return std::sqrt(std::max(1 - correlation * correlation, kSinglePrecision) / degrees_);
  }

  const NullModel& model_;
  TraitBlock traits_;
  double degrees_;
  StudentTail tail_;
};

}  // namespace composcan::stats
