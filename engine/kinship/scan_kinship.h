#pragma once

// Decides whether a scan needs the mixed model, and gives each stratum its kinship.

#include <memory>
#include <optional>

#include "engine/scan/scan_settings.h"
#include "engine/scan/setup_cache.h"
#include "stats/kinship/kinship_space.h"
#include "stats/kinship/panel_kinship.h"

namespace composcan::engine {

class ScanKinship {
 public:
  // `files` are those to take the panel from. The settings and samples must outlive it.
  ScanKinship(const ScanSettings& settings, const std::vector<io::SampleId>& samples,
              std::vector<io::GenotypeSource> files, SetupCache cache);

  // Those that --pcs asks for.
  [[nodiscard]] std::vector<stats::Covariate> principal_components();

  // Call one of these before what follows. The second takes over a finished run's decision.
  void decide(const stats::Traits& traits, Log& log);
  void adopt(io::KinshipRecord decision);

  [[nodiscard]] const io::KinshipRecord& record() const { return record_; }

  // Those that are left out of their own kinship, and so are strata of their own.
  [[nodiscard]] std::vector<std::string> chromosomes() const;

  // For one of those, or for any other variant if it is empty. Null without the mixed model. Any thread may call it.
  [[nodiscard]] std::shared_ptr<const stats::KinshipSpace> space(const std::string& chromosome,
                                                                 const Matrix& basis) const;

  // Adds all that the rows depend on.
  void add_to(io::Digest& digest) const;

 private:
  [[nodiscard]] io::KinshipRecord check(const stats::Traits& traits) const;
  void fit(const stats::Traits& traits, io::KinshipRecord& decision);
  void load_model();
  void load_panel();

  const ScanSettings& settings_;
  const std::vector<io::SampleId>& samples_;
  std::vector<io::GenotypeSource> files_;
  SetupCache cache_;
  io::KinshipRecord record_;
  std::optional<stats::PanelKinship> panel_;
  Eigen::MatrixXf given_;  // from a file
};

}  // namespace composcan::engine
