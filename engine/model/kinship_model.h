#pragma once
// The forms that a mixed model's kinship takes, and the panel that it comes from.

#include <memory>
#include <optional>

#include "engine/model/kinship_sources.h"
#include "engine/model/scan_cohort.h"
#include "stats/covariance/mixed_covariance.h"
#include "stats/kinship/close_pairs.h"
#include "stats/kinship/panel_kinship.h"

namespace composcan::engine {

class KinshipModel {
 public:
  // Both must outlive it.
  KinshipModel(const KinshipSources& sources, const ScanCohort& cohort) : sources_(sources), cohort_(cohort) {}

  // Those of --pcs.
  [[nodiscard]] Matrix principal_components();
  // The components of ancestry in the model's own panel. Call load() first.
  [[nodiscard]] Matrix ancestry(const Matrix& basis);

  // What follows needs this first. A large cohort is solved family by family if it falls into families.
  void load();

  // Frees the panel that families and components came from.
  void drop_sparse_panel() { sparse_panel_.reset(); }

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
  [[nodiscard]] bool is_given() const { return sources_.mode == Kinship::file; }
  [[nodiscard]] bool is_sparse() const;
  [[nodiscard]] stats::Panel read(stats::PanelSize size) const;
  void load_dense_panel();
  // It is read only if the cache lacks something that comes from it.
  [[nodiscard]] const stats::Panel& sparse_panel();
  void summarise_sparse_panel();
  void load_families();

  const KinshipSources& sources_;
  const ScanCohort& cohort_;

  bool loaded_ = false;

  std::optional<stats::PanelKinship> panel_;
  Eigen::MatrixXf given_;  // from a file

  std::optional<stats::Panel> sparse_panel_;
  std::string sparse_panel_summary_;  // its size and a digest
  std::vector<stats::RelatedPair> pairs_;
  std::optional<stats::Families> families_;
};

}  // namespace composcan::engine
