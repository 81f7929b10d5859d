#pragma once

#include "engine/setup/variant_preparation.h"
#include "io/results/manifest.h"

namespace composcan::engine {

// What a scan is loaded from, besides its settings.
struct ScanInputs {
  std::vector<io::SampleId> genotyped;
  std::string genotype_file;                     // that has those samples
  std::vector<io::GenotypeSource> conditioning;  // searched for --condition
  std::vector<io::GenotypeSource> panel;
  const io::KinshipRecord* decided = nullptr;  // by a finished run
  const ScanModel* beyond = nullptr;           // the model of the run that --beyond names, if it is at hand
};

// Reads the files that the settings name into a cohort, and builds its model. This is all of a run that does not depend
// on which variants a job reads.
class LoadedScan {
 public:
  LoadedScan(ScanSettings settings, const ScanInputs& inputs, Log& log);

  [[nodiscard]] const ScanSettings& settings() const { return settings_; }
  [[nodiscard]] const ScanModel& model() const { return model_; }
  [[nodiscard]] const ScanCohort& cohort() const { return model_.cohort(); }
  [[nodiscard]] const VariantPreparation& variants() const { return variants_; }

  [[nodiscard]] io::RunRecord record(const std::filesystem::path& directory) const;

  // The ID that a run has with these samples and tables. Its settings count as they were recorded, so that a flag
  // which was added later does not change it.
  [[nodiscard]] std::string identity(const io::RunRecord& run) const;

 private:
  [[nodiscard]] ScanModel build_model(const ScanInputs& inputs, Log& log) const;
  [[nodiscard]] KinshipSources kinship_sources(const ScanCohort& cohort, Log& log) const;
  void add_tables_to(io::Digest& digest, const ScanCohort& cohort, const io::Settings& settings) const;

  ScanSettings settings_;
  VariantFilter filter_;
  std::vector<io::GenotypeSource> panel_;
  ScanModel model_;
  VariantPreparation variants_;
};

}  // namespace composcan::engine
