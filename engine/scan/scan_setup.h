#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "engine/scan/variant_filter.h"
#include "stats/scan/variant_tests.h"

namespace composcan::engine {

// The covariates that a variant is tested with, and the tests, which are set up when first needed.
class Model {
 public:
  using Builder = std::function<std::unique_ptr<stats::VariantTests>(const std::vector<stats::Covariate>&)>;

  Model(std::vector<stats::Covariate> covariates, Builder build)
      : covariates_(std::move(covariates)), build_(std::move(build)) {}

  [[nodiscard]] const std::vector<stats::Covariate>& covariates() const { return covariates_; }
  [[nodiscard]] const stats::VariantTests& tests() const;

 private:
  std::vector<stats::Covariate> covariates_;
  Builder build_;
  mutable std::mutex building_;
  mutable std::unique_ptr<stats::VariantTests> tests_;
};

// A variant that is ready for its tests, or the reason why it gets none.
struct Prepared {
  std::optional<Skip> skip;
  const Model* model = nullptr;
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
  [[nodiscard]] const Model& autosomal_model() const { return *autosomal_; }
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
    std::shared_ptr<const Model> model;
  };

  void plan_tests();
  [[nodiscard]] std::shared_ptr<const Model> make_model(std::vector<stats::Covariate> covariates) const;
  [[nodiscard]] const XChromosome& x_chromosome(const io::GenotypeSource& source) const;

  ScanSettings settings_;
  Log& log_;
  VariantFilter filter_;
  ScanCohort cohort_;
  stats::TestPlan plan_;
  std::vector<std::string> notes_;
  std::shared_ptr<const Model> autosomal_;
  mutable std::mutex x_mutex_;
  mutable std::deque<XChromosome> x_chromosomes_;
};

}  // namespace composcan::engine
