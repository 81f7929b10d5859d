#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "engine/genotypes/variant_filter.h"
#include "engine/model/stratum.h"

namespace composcan::engine {

// A variant that is ready for its tests, or the reason why it gets none.
struct Prepared {
  std::optional<Skip> skip;
  const Stratum* stratum = nullptr;
  stats::DosageSummary summary;  // of the effect allele
  double quality = 0;
  double log_hwe_p = std::numeric_limits<double>::quiet_NaN();  // of an autosomal variant
};

// The genotype files that a job's set-up reads, besides those that it scans.
struct SetupFiles {
  std::vector<io::GenotypeSource> conditioning;  // searched for --condition
  std::vector<io::GenotypeSource> panel;
};

// Everything about a run that does not depend on which variants a job reads. Any thread may use it.
class ScanSetup {
 public:
  // A finished run gives its decision on kinship, which is then not made again.
  ScanSetup(ScanSettings settings, const std::vector<io::SampleId>& genotyped, const std::string& genotype_file,
            const SetupFiles& files, const io::KinshipRecord* decided, Log& log);

  [[nodiscard]] const ScanSettings& settings() const { return settings_; }
  [[nodiscard]] const ScanCohort& cohort() const { return cohort_; }
  [[nodiscard]] const stats::TestPlan& plan() const { return plan_; }
  [[nodiscard]] const VariantFilter& filter() const { return filter_; }
  [[nodiscard]] const Stratum& autosomes() const { return *autosomal_; }
  [[nodiscard]] const io::KinshipRecord& kinship() const { return kinship_->record(); }
  [[nodiscard]] bool takes_packed_calls() const {
    return cohort_.phenotypes.large && !kinship_->is_dense() && !cohort_.phenotypes.survival;
  }
  [[nodiscard]] double setup_seconds() const { return commons_->setup_time.seconds(); }
  [[nodiscard]] io::RunRecord record(const std::filesystem::path& directory) const;

  // The ID that a run has with these samples and tables. Its settings count as they were recorded, so that a flag
  // which was added later does not change it.
  [[nodiscard]] std::string identity(const io::RunRecord& run) const;

  // Puts the dosages on the scale that the tests expect, and applies the filters that need them. Packed calls
  // come as their `known` summary alone.
  [[nodiscard]] Prepared prepare(const io::GenotypeSource& source, const io::Variant& variant, const io::Calls& calls,
                                 const stats::DosageSummary* known = nullptr) const;

 private:
  // Empty sexes mean that X is skipped.
  struct XChromosome {
    std::filesystem::path file;
    std::vector<io::Sex> sexes;
    std::shared_ptr<const Stratum> stratum;
    double male_share = 0;
  };

  void add_phenotypes(Log& log);
  void add_tables_to(io::Digest& digest, const io::Settings& settings) const;
  [[nodiscard]] SetupCache kinship_cache(const std::vector<io::GenotypeSource>& panel) const;
  [[nodiscard]] std::shared_ptr<const stats::Traits> make_traits(std::vector<stats::Covariate> covariates) const;
  [[nodiscard]] const XChromosome& x_chromosome(const io::GenotypeSource& source) const;

  ScanSettings settings_;
  Log& log_;
  VariantFilter filter_;
  stats::TestPlan plan_;
  bool takes_hard_calls_;
  std::array<std::string_view, 3> not_diploid_;
  ScanCohort cohort_;
  std::size_t n_shared_ = 0;
  std::vector<std::string> notes_;
  std::map<std::string, std::string> lineage_members_;
  std::optional<ScanKinship> kinship_;
  double log_least_hwe_p_ = 0;
  mutable std::optional<StratumCommons> commons_;
  std::shared_ptr<const Stratum> autosomal_;  // of every autosome that has no stratum of its own
  std::map<std::string, std::shared_ptr<const Stratum>, std::less<>> of_chromosome_;
  mutable std::mutex x_mutex_;
  mutable std::deque<XChromosome> x_chromosomes_;
};

}  // namespace composcan::engine
