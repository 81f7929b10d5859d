#pragma once
// The forms that a mixed model's kinship takes, and the panel that it comes from.

#include <memory>
#include <optional>

#include "engine/model/setup_cache.h"
#include "engine/setup/scan_settings.h"
#include "stats/covariance/mixed_covariance.h"
#include "stats/kinship/close_pairs.h"
#include "stats/kinship/panel_kinship.h"

namespace composcan::engine {

class KinshipModel {
 public:
  // `files` are those to take the panel from. The settings and the cohort must outlive it.
  KinshipModel(const ScanSettings& settings, const ScanCohort& cohort, std::vector<io::GenotypeSource> files,
               SetupCache cache)
      : settings_(settings), cohort_(cohort), files_(std::move(files)), cache_(std::move(cache)) {}

  // The covariates that come from the genotypes: those of --pcs, and then those of ancestry.
  [[nodiscard]] Matrix components();
  // What follows needs this first. A large cohort is solved family by family if it falls into families.
  void load();
  // Finds the components of ancestry in the model's own panel.
  void add_ancestry();
  // Or takes them from elsewhere.
  void set_ancestry(Matrix components) { ancestry_ = std::move(components); }
  [[nodiscard]] Index n_ancestry() const { return ancestry_.cols(); }

  [[nodiscard]] bool has_families() const { return families_.has_value(); }
  [[nodiscard]] bool used_panel() const { return panel_ || !sparse_panel_summary_.empty(); }
  // The groups of contigs that are left out of their own kinship.
  [[nodiscard]] std::vector<std::vector<std::string>> groups() const;
  // For a contig of one of those, or for any other variant if it is empty. Any thread may call what this gives.
  [[nodiscard]] stats::CovarianceAtAlpha covariances(const std::string& chromosome, const Matrix& basis) const;
  // Of the second degree or closer, unless the kinship is a panel's matrix.
  [[nodiscard]] std::optional<std::uint64_t> close_pairs() const;
  // Those that a kinship file gives under a quarter of their relatedness.
  [[nodiscard]] std::vector<stats::ClosePair> lacking(std::vector<stats::ClosePair> pairs) const;
  // Where it came from, as a sentence without its full stop.
  [[nodiscard]] std::string description() const;
  // Adds all that the rows depend on. The number of components of ancestry is the run's own.
  void add_to(io::Digest& digest, Index n_ancestry) const;

 private:
  [[nodiscard]] bool is_given() const { return settings_.kinship == Kinship::file; }
  [[nodiscard]] bool is_sparse() const;
  [[nodiscard]] stats::Panel read(bool sparse) const;
  void load_dense_panel();
  // It is read only if the cache lacks something that comes from it.
  [[nodiscard]] const stats::Panel& sparse_panel();
  void summarise_sparse_panel();
  void load_families();

  const ScanSettings& settings_;
  const ScanCohort& cohort_;
  std::vector<io::GenotypeSource> files_;
  SetupCache cache_;
  bool loaded_ = false;
  std::optional<Matrix> asked_components_;

  std::optional<stats::PanelKinship> panel_;
  Eigen::MatrixXf given_;  // from a file

  std::optional<stats::Panel> sparse_panel_;
  std::string sparse_panel_summary_;  // its size and a digest
  std::vector<stats::RelatedPair> pairs_;
  std::optional<stats::Families> families_;
  Matrix ancestry_;
};

}  // namespace composcan::engine
