#pragma once

#include "engine/model/stratum.h"

namespace composcan::engine {

// What a scan tests its variants against. It knows no file and no flag. Any thread may use it.
class ScanModel {
 public:
  ScanModel(ScanCohort cohort, stats::TestPlan plan, KinshipSources kinship = {},
            const io::KinshipRecord* decided = nullptr);

  [[nodiscard]] const ScanCohort& cohort() const { return cohort_; }
  [[nodiscard]] const stats::TestPlan& plan() const { return plan_; }
  [[nodiscard]] const ScanKinship& kinship() const { return kinship_; }
  [[nodiscard]] stats::Method method() const { return stats::choose_method(cohort_.phenotypes, kinship_.kind()); }
  [[nodiscard]] double setup_seconds() const { return commons_.setup_time.seconds(); }

  // Of every autosome that has no stratum of its own.
  [[nodiscard]] const Stratum& autosomes() const { return autosomal_; }
  [[nodiscard]] const Stratum& stratum_of(std::string_view chromosome) const {
    const auto own = of_chromosome_.find(chromosome);
    return own == of_chromosome_.end() ? autosomal_ : *own->second;
  }

  // For X: the autosomes' stratum with sex among its covariates.
  [[nodiscard]] const Stratum& stratum_with(const stats::Covariate& sex) const;

 private:
  ScanCohort cohort_;
  stats::TestPlan plan_;
  ScanKinship kinship_;
  mutable StratumCommons commons_{plan_, kinship_};
  Stratum autosomal_{kinship_.traits(), "", commons_};
  std::map<std::string, std::shared_ptr<const Stratum>, std::less<>> of_chromosome_;
  mutable std::mutex mutex_;
  mutable std::deque<Stratum> with_sex_;
};

}  // namespace composcan::engine
