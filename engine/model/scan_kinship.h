#pragma once

#include "engine/model/kinship_check.h"

namespace composcan::engine {

// Decides whether a scan needs the mixed model and which components are covariates, and gives each stratum its
// covariance.
class ScanKinship {
 public:
  // A finished run gives its decision, which is then not made again. The cohort must outlive it.
  ScanKinship(const ScanCohort& cohort, KinshipSources sources, const io::KinshipRecord* decided);
  ScanKinship(const ScanKinship&) = delete;

  [[nodiscard]] const io::KinshipRecord& record() const { return record_; }
  [[nodiscard]] bool used_panel() const { return model_.used_panel() || record_.n_ancestry > 0; }
  [[nodiscard]] stats::Covariance::Kind kind() const;

  // With the components among their covariates.
  [[nodiscard]] const std::shared_ptr<const stats::Traits>& traits() const { return traits_; }

  // The groups of contigs that are left out of their own kinship, and so are strata of their own.
  [[nodiscard]] std::vector<std::vector<std::string>> groups() const {
    return record_.mixed ? model_.groups() : std::vector<std::vector<std::string>>();
  }

  // For a contig of those, or for any other variant if it is empty. Any thread may call it.
  [[nodiscard]] stats::SharedCovariance covariance(const std::string& chromosome, const Matrix& basis) const;

  // Adds all that the rows depend on.
  void add_to(io::Digest& digest) const;

 private:
  enum class PanelOf : std::uint8_t { check, model };

  [[nodiscard]] const KinshipCheck& check();
  void add_components(const Matrix& components);
  void add_ancestry(PanelOf panel);  // once at most
  [[nodiscard]] io::KinshipRecord cached_decision();
  [[nodiscard]] io::KinshipRecord decide();
  [[nodiscard]] io::KinshipRecord choose_model();
  void fit(io::KinshipRecord& decision) const;

  const ScanCohort& cohort_;
  KinshipSources sources_;
  KinshipModel model_{sources_, cohort_};
  std::optional<KinshipCheck> check_;
  std::vector<stats::Covariate> covariates_ = cohort_.covariates;
  std::shared_ptr<const stats::Traits> traits_;
  std::optional<Index> n_ancestry_;
  io::KinshipRecord record_;
};

}  // namespace composcan::engine
