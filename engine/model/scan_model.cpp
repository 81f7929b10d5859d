#include "engine/model/scan_model.h"

namespace composcan::engine {

ScanModel::ScanModel(ScanCohort cohort, stats::TestPlan plan, KinshipSources kinship, const io::KinshipRecord* decided)
    : cohort_(std::move(cohort)), plan_(std::move(plan)), kinship_(cohort_, std::move(kinship), decided) {
  for (const std::vector<std::string>& contigs : kinship_.groups()) {
    const auto stratum = std::make_shared<Stratum>(kinship_.traits(), contigs[0], commons_);
    for (const std::string& contig : contigs) of_chromosome_.emplace(contig, stratum);
  }
}

const Stratum& ScanModel::stratum_with(const stats::Covariate& sex) const {
  const std::scoped_lock lock(mutex_);
  for (const Stratum& known : with_sex_) {
    if (known.traits().covariates().back().values == sex.values) return known;
  }
  std::vector<stats::Covariate> covariates = autosomal_.traits().covariates();
  covariates.push_back(sex);
  const std::shared_ptr<const stats::Traits> traits = make_traits(cohort_, std::move(covariates));
  return traits->basis().cols() > autosomal_.traits().basis().cols() ? with_sex_.emplace_back(traits, "", commons_)
                                                                     : autosomal_;
}

}  // namespace composcan::engine
