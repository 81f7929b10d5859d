#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "engine/scan/stratum.h"
#include "engine/scan/variant_filter.h"

namespace composcan::engine {

// A variant that is ready for its tests, or the reason why it gets none.
struct Prepared {
  std::optional<Skip> skip;
  const Stratum* stratum = nullptr;
  stats::DosageSummary summary;  // of the effect allele
};

// Everything about a run that does not depend on which variants a job reads. Any thread may use it.
class ScanSetup {
 public:
  // The sources are searched for the variants to condition on.
  ScanSetup(ScanSettings settings, const std::vector<io::SampleId>& genotyped, const std::string& genotype_file,
            const std::vector<io::GenotypeSource>& sources, Log& log);

  [[nodiscard]] const ScanSettings& settings() const { return settings_; }
  [[nodiscard]] const ScanCohort& cohort() const { return cohort_; }
  [[nodiscard]] const stats::TestPlan& plan() const { return plan_; }
  [[nodiscard]] const VariantFilter& filter() const { return filter_; }
  [[nodiscard]] const Stratum& autosomes() const { return *autosomal_; }
  [[nodiscard]] double setup_seconds() const { return stopwatch_.seconds(); }
  [[nodiscard]] io::RunRecord record(const std::filesystem::path& directory) const;

  // The ID that a run has with these samples and tables. Its settings count as they were recorded, so that a flag
  // which was added later does not change it.
  [[nodiscard]] std::string identity(const io::RunRecord& run) const;

  // Puts the dosages on the scale that the tests expect, and applies the filters that need them.
  [[nodiscard]] Prepared prepare(const io::GenotypeSource& source, const io::Variant& variant,
                                 const io::Calls& calls) const;

 private:
  // Empty sexes mean that X is skipped.
  struct XChromosome {
    std::filesystem::path file;
    std::vector<io::Sex> sexes;
    std::shared_ptr<const Stratum> stratum;
  };

  void add_phenotypes(Log& log);
  [[nodiscard]] std::shared_ptr<const Stratum> make_stratum(std::vector<stats::Covariate> covariates) const;
  [[nodiscard]] const XChromosome& x_chromosome(const io::GenotypeSource& source) const;

  ScanSettings settings_;
  Log& log_;
  VariantFilter filter_;
  stats::TestPlan plan_;
  bool takes_hard_calls_;
  ScanCohort cohort_;
  std::vector<std::string> notes_;
  std::shared_ptr<const Stratum> autosomal_;
  mutable Stopwatch stopwatch_;
  mutable std::mutex x_mutex_;
  mutable std::deque<XChromosome> x_chromosomes_;
};

}  // namespace composcan::engine
