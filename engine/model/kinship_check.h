#pragma once
// What a small panel of the genotypes says about relatives and structure.

#include "engine/genotypes/read_panel.h"
#include "engine/model/kinship_model.h"
#include "stats/kinship/inflation.h"

namespace composcan::engine {

class KinshipCheck {
 public:
  // Reads the panel and finds the close pairs. The settings must outlive it.
  KinshipCheck(const ScanSettings& settings, const std::vector<io::GenotypeSource>& files,
               const std::vector<io::SampleId>& samples);

  [[nodiscard]] const stats::Panel& panel() const { return panel_; }

  // Of heterozygotes, or 0 if jobs might differ in it.
  [[nodiscard]] double tolerated_excess() const;

  // The mixed model leaves a part of ancestry's effect, which adds up over the cohorts of a meta-analysis. So wherever
  // the panel can tell ancestry from families, its components are covariates.
  [[nodiscard]] bool tells_ancestry() const;
  [[nodiscard]] bool has_all_pairs() const { return !samples_pairs(panel_.n_samples()); }
  // For a check that has all pairs.
  [[nodiscard]] Matrix ancestry(const Matrix& basis) const;

  // Whether the scan needs the mixed model, and why.
  [[nodiscard]] io::KinshipRecord choose_model(const stats::Traits& traits) const;

  // Throws if the model's kinship file would leave the scan inflated, even with the components of ancestry.
  // `with_ancestry` adds those to the model, and gives the traits that then hold.
  [[nodiscard]] io::KinshipRecord verify(const KinshipModel& model, const stats::Traits& traits,
                                         const std::function<const stats::Traits&()>& with_ancestry) const;

 private:
  // In a larger cohort, the search for pairs would cost more than many a scan. A few samples stand for all.
  [[nodiscard]] static bool samples_pairs(Index n_samples) { return n_samples > stats::kLargestForAllPairsCheck; }
  [[nodiscard]] bool finds_pairs() const;
  [[nodiscard]] std::optional<stats::Inflation> inflation_by(const std::vector<stats::ClosePair>& pairs,
                                                             const stats::Traits& traits) const;
  [[nodiscard]] std::optional<stats::Inflation> seen(const stats::Traits& traits,
                                                     const stats::Covariance& covariance = {}) const;
  [[nodiscard]] std::string pairs_sentence() const;

  const ScanSettings& settings_;
  stats::Panel panel_;
  Reach reach_;
  stats::ClosePairs close_;
};

}  // namespace composcan::engine
