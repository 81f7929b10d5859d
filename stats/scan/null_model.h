#pragma once

#include <memory>

#include "stats/batches/variant_batch.h"
#include "stats/distributions/splitting.h"
#include "stats/scan/method.h"

namespace composcan::stats {

// The permutation p of a variant with these centred dosages. Any thread may call it.
using Permuter = std::function<double(const Vector& dosages, Splitting)>;

// Some traits as a null model holds them. Under a mixed model they are whitened, each by its own heritability.
struct TraitBlock {
  std::size_t first = 0;  // among the batch's correlations
  Matrix directions;      // their residuals on the covariates, scaled to length 1
  Steps steps;            // of heritability
  Vector lengths;         // of those residuals; NaN, with a direction of 0, for a trait that the covariates explain

  [[nodiscard]] Index size() const { return lengths.size(); }
};

// What the variants of one stratum are tested against. Tests add their traits to it as they are set up, so that a
// batch meets all traits in one matrix product.
class NullModel {
 public:
  // The covariance may have been decomposed for fewer covariates.
  NullModel(const Traits& traits, SharedCovariance covariance);

  [[nodiscard]] const Method& method() const { return method_; }
  [[nodiscard]] const SharedCovariance& covariance() const { return covariance_; }
  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] const SampleSpace& space() const { return space_; }

  // The dimension that the covariates leave.
  [[nodiscard]] double degrees() const { return static_cast<double>(space_.basis.rows() - space_.basis.cols()); }

  [[nodiscard]] TraitBlock whitened(const Matrix& values) const;

  // Gives, for some dosages, their t statistic with each column; 0 for one that the covariates explain.
  [[nodiscard]] std::function<Vector(const Vector&)> t_statistics(const Matrix& values) const;

  // Traits that are there already are not added again.
  [[nodiscard]] TraitBlock add_traits(const Matrix& values);
  // The same for one trait, which will meet the variants' mean gaps.
  [[nodiscard]] TraitBlock add_gap_trait(const Vector& values);
  // Call after the last add_traits() and before the first batch.
  void pack_traits();

  // For a statistic of Y' r, where r is the dosages' residual scaled to length 1.
  [[nodiscard]] Permuter permuter(const Matrix& y, ProjectionStatistic statistic) const;

 private:
  const Traits& traits_;
  SharedCovariance covariance_;
  Method method_;
  SampleSpace space_;
  Matrix directions_;
  Steps steps_;
  std::vector<Index> gap_traits_;
};

}  // namespace composcan::stats
