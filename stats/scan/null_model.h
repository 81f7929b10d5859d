#pragma once

#include <memory>

#include "stats/batches/variant_batch.h"
#include "stats/covariance/covariance.h"
#include "stats/distributions/splitting.h"
#include "stats/traits/traits.h"

namespace composcan::stats {

// The permutation p of a variant with these centred dosages. Any thread may call it.
using Permuter = std::function<double(const Vector& dosages, Splitting)>;

// Some traits as a null model holds them. Under a mixed model they are whitened, each by its own heritability.
struct TraitBlock {
  std::size_t first = 0;     // among the batch's correlations
  Matrix directions;         // their residuals on the covariates, scaled to length 1
  std::vector<Index> steps;  // of heritability
  Vector lengths;            // of those residuals; NaN, with a direction of 0, for a trait that the covariates explain

  [[nodiscard]] Index size() const { return lengths.size(); }
};

// What the variants of one stratum are tested against. Tests add their traits to it as they are set up, so that a
// batch meets all traits in one matrix product.
class NullModel {
 public:
  // Without a kinship, the samples are independent. The kinship may have been decomposed for fewer covariates.
  NullModel(const Traits& traits, std::shared_ptr<const KinshipSpace> kinship)
      : traits_(traits),
        kinship_(std::move(kinship)),
        space_(traits.basis(),
               traits.phenotypes().large && (kinship_ ? kinship_->has_families() : !traits.phenotypes().survival)) {
    if (kinship_) space_.set_ancestry(kinship_->ancestry());
  }

  [[nodiscard]] const KinshipSpace* kinship() const { return kinship_.get(); }

  [[nodiscard]] const std::shared_ptr<const KinshipSpace>& shared_kinship() const { return kinship_; }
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
  std::shared_ptr<const KinshipSpace> kinship_;
  SampleSpace space_;
  Matrix directions_;
  std::vector<Index> steps_;
  std::vector<Index> gap_traits_;
};

}  // namespace composcan::stats
