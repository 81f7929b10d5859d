#pragma once
// Decides whether a scan needs the mixed model, and gives each stratum its kinship.

#include "engine/model/kinship_model.h"

namespace composcan::engine {

class ScanKinship {
 public:
  // Gives the traits that have these components of the genotypes among their covariates.
  using MakeTraits = std::function<std::shared_ptr<const stats::Traits>(const Matrix& components)>;

  // `files` are those to take the panel from. The settings and the cohort must outlive it.
  ScanKinship(const ScanSettings& settings, const ScanCohort& cohort, const std::vector<io::GenotypeSource>& files,
              const SetupCache& cache)
      : settings_(settings), cohort_(cohort), files_(files), cache_(cache), model_(settings, cohort, files, cache) {}

  // Call this before what follows. It decides, or takes over a finished run's decision, and gives the scan's traits.
  [[nodiscard]] std::shared_ptr<const stats::Traits> settle(const MakeTraits& make_traits,
                                                            const io::KinshipRecord* decided, Log& log);

  [[nodiscard]] const io::KinshipRecord& record() const { return record_; }
  [[nodiscard]] bool is_dense() const { return record_.mixed && !model_.has_families(); }
  // The groups of contigs that are left out of their own kinship, and so are strata of their own.
  [[nodiscard]] std::vector<std::vector<std::string>> groups() const {
    return record_.mixed ? model_.groups() : std::vector<std::vector<std::string>>();
  }
  // For a contig of those, or for any other variant if it is empty. Null without the mixed model. Any thread may call
  // it.
  [[nodiscard]] stats::SharedCovariance covariance(const std::string& chromosome, const Matrix& basis) const;
  // Adds all that the rows depend on.
  void add_to(io::Digest& digest) const;

 private:
  void fit(const stats::Traits& traits, io::KinshipRecord& decision) const;

  const ScanSettings& settings_;
  const ScanCohort& cohort_;
  std::vector<io::GenotypeSource> files_;
  SetupCache cache_;
  KinshipModel model_;
  io::KinshipRecord record_;
};

}  // namespace composcan::engine
