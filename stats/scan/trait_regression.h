#pragma once

#include "stats/scan/guards.h"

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

  // The same with the guards.
  [[nodiscard]] double log_p(VariantBatch& batch, std::size_t variant, Index trait) const;

  // Writes each trait's slope, standard error and log p. All are NaN for a trait that the covariates explain.
  static constexpr std::size_t kColumns = 3;
  [[nodiscard]] Runner runner() const;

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
  TraitGuard guard_;
};

// Reports each of some named traits in three columns.
class EachTraitTest : public VariantTest {
 public:
  using Prefixes = std::array<std::string, TraitRegression::kColumns>;

  EachTraitTest(NullModel& model, const NamedColumns& traits, Prefixes prefixes)
      : names_(traits.names), prefixes_(std::move(prefixes)), regression_(model, traits.values) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override;
  [[nodiscard]] Runner runner() const override { return regression_.runner(); }
  [[nodiscard]] Permuter permuter(std::size_t column) const override {
    return regression_.permuter(static_cast<Index>(column / TraitRegression::kColumns));
  }

  [[nodiscard]] double cost_of_swap() const override { return 0; }

 protected:
  std::vector<std::string> names_;
  Prefixes prefixes_;
  TraitRegression regression_;
};

}  // namespace composcan::stats
