#pragma once
// What a small panel of the genotypes says about relatives and structure.

#include "engine/model/kinship_model.h"
#include "io/results/manifest.h"
#include "stats/kinship/inflation.h"
#include "stats/kinship/reach.h"

namespace composcan::engine {

class KinshipCheck {
 public:
  // Reads the panel and finds the close pairs. The sources must outlive it.
  KinshipCheck(const KinshipSources& sources, Index n_samples);

  // Of heterozygotes, or 0 if jobs might differ in it.
  [[nodiscard]] double tolerated_excess() const;

  // The mixed model leaves a part of ancestry's effect, which adds up over the cohorts of a meta-analysis. So wherever
  // the panel can tell ancestry from families, its components are covariates.
  [[nodiscard]] bool tells_ancestry() const;
  [[nodiscard]] bool has_all_pairs() const { return panel_.n_samples() <= stats::kLargestForAllPairsCheck; }
  // For a check that has all pairs.
  [[nodiscard]] Matrix ancestry(const Matrix& basis) const;

  // Whether the scan needs the mixed model, and why.
  [[nodiscard]] io::KinshipRecord choose_model(const stats::Traits& traits) const;

  // Throws if the model's kinship file would leave the scan inflated, even with the components of ancestry.
  // `with_ancestry` adds those to the model, and gives the traits that then hold.
  [[nodiscard]] io::KinshipRecord verify(const KinshipModel& model, const stats::Traits& traits,
                                         const std::function<const stats::Traits&()>& with_ancestry) const;

 private:
  [[nodiscard]] double relatives_of_each() const;
  [[nodiscard]] bool finds_pairs() const;
  [[nodiscard]] std::optional<stats::Inflation> inflation_by(const std::vector<stats::ClosePair>& pairs,
                                                             const stats::Traits& traits) const;
  [[nodiscard]] std::optional<stats::Inflation> seen(const stats::Traits& traits,
                                                     const stats::Covariance& covariance = {}) const;
  [[nodiscard]] std::string pairs_sentence() const;

  const KinshipSources& sources_;
  stats::Panel panel_;
  stats::Reach reach_;
  stats::ClosePairs close_;
};

}  // namespace composcan::engine
