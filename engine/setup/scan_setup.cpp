#include "engine/setup/scan_setup.h"

#include <cmath>

#include "engine/composition/lineage_shares.h"
#include "engine/genotypes/sex_chromosome.h"
#include "engine/model/setup_cache.h"
#include "engine/setup/conditioning.h"
#include "engine/setup/shared_people.h"
#include "io/chromosome.h"
#include "io/results/fingerprint.h"
#include "io/results/migration.h"
#include "io/text.h"
#include "stats/kinship/hardy_weinberg.h"
#include "support/error.h"
#include "support/version.h"

namespace composcan::engine {
namespace {

constexpr Index kFewestSamples = 8;
constexpr Index kFewestDegreesOfFreedom = 5;

Index rank_of(const std::vector<stats::Covariate>& covariates, Index n) {
  return stats::orthonormal_basis(stats::design_columns(covariates, n)).cols();
}

// The interacting covariate is always among the covariates.
CohortOptions cohort_options(const ScanSettings& settings) {
  CohortOptions options = settings.cohort;
  options.needs_distances = false;
  options.on_all_pairs = settings.no_screen || settings.published();
  for (const stats::TestKind* kind : settings.plan().kinds) {
    options.needs_distances |= kind->input == stats::TestKind::Input::each_distance;
    options.test_bytes_per_pair += kind->bytes_per_pair;
  }
  std::vector<std::string>& names = options.covariates.names;
  if (!settings.interaction.empty() && !names.empty() && std::ranges::count(names, settings.interaction) == 0) {
    names.insert(names.begin(), settings.interaction);
  }
  return options;
}

Vector interacting_values(const ScanSettings& settings, const std::vector<stats::Covariate>& covariates) {
  std::vector<std::string> names;
  std::ranges::transform(covariates, std::back_inserter(names), &stats::Covariate::name);
  const auto place = io::find_name(names, settings.interaction);
  const std::string name = io::in_quotes(settings.interaction);
  if (!place) {
    throw Error(
        "--interaction {}: --covar has no such column, or it is constant or collinear. Name a covariate that varies.",
        name);
  }
  const stats::Covariate* found = &covariates[*place];
  if (found->levels.size() > 2) {
    throw Error("--interaction {}: it has {} categories. Give a numeric covariate, or one with two.", name,
                found->levels.size());
  }
  if (settings.published() && !(found->values.array() == 0 || found->values.array() == 1).all()) {
    throw Error(
        "--interaction {}: --method microbiomegwas needs a covariate of 0 and 1. Recode it, or use --method exact.",
        name);
  }
  return found->values;
}

}  // namespace

ScanSetup::ScanSetup(ScanSettings settings, const std::vector<io::SampleId>& genotyped,
                     const std::string& genotype_file, const SetupFiles& files, const io::KinshipRecord* decided,
                     Log& log)
    : settings_(std::move(settings)),
      log_(log),
      filter_(settings_.filters, settings_.karyotype),
      plan_(settings_.plan()),
      takes_hard_calls_(plan_.takes_hard_calls()),
      not_diploid_{settings_.karyotype.x(), settings_.karyotype.standard("Y"), settings_.karyotype.standard("MT")} {
  Log own(&log);
  cohort_ = load_scan_cohort(cohort_options(settings_), genotyped, genotype_file, own);
  add_phenotypes(own);
  for (stats::Covariate& variant : variant_covariates(settings_, files.conditioning, cohort_)) {
    own.note("conditioning on {}", io::in_quotes(variant.name));
    cohort_.covariates.push_back(std::move(variant));
  }
  notes_ = own.notes();

  const auto with_components = [this](const Matrix& components) {
    std::vector<stats::Covariate> covariates = cohort_.covariates;
    for (Index k = 0; k < components.cols(); ++k)
      covariates.push_back({fmt::format("genotype PC{}", k + 1), components.col(k), {}});
    return make_traits(std::move(covariates));
  };
  kinship_.emplace(settings_, cohort_, io::absolute_sources(files.panel), kinship_cache(files.panel));
  const std::shared_ptr<const stats::Traits> traits = kinship_->settle(with_components, decided, log);
  log_least_hwe_p_ = std::log(settings_.filters.hwe.value_or(kinship().tolerated_excess > 0 ? kDefaultHwe : 0));
  commons_.emplace(plan_, *kinship_);
  autosomal_ = std::make_shared<Stratum>(traits, "", *commons_);
  for (const std::vector<std::string>& contigs : kinship_->groups()) {
    const auto stratum = std::make_shared<Stratum>(traits, contigs[0], *commons_);
    for (const std::string& contig : contigs) of_chromosome_.emplace(contig, stratum);
  }
}

SetupCache ScanSetup::kinship_cache(const std::vector<io::GenotypeSource>& panel) const {
  io::Digest inputs;
  if (settings_.cache.empty()) return {"", inputs, log_};
  io::RunRecord run;
  record_settings(settings_, run);
  inputs.add(std::to_string(stats::kNumericsRevision));
  add_tables_to(inputs, run.settings);
  for (const io::GenotypeSource& source : panel) inputs.add(io::genotype_fingerprint(source));
  return {settings_.cache, inputs, log_};
}

void ScanSetup::add_phenotypes(Log& log) {
  stats::Phenotypes& phenotypes = cohort_.phenotypes;
  if (!settings_.interaction.empty()) phenotypes.interaction = interacting_values(settings_, cohort_.covariates);
  if (phenotypes.survival) phenotypes.survival->fit_p = settings_.fit_p;
  if (!settings_.beyond.empty()) {
    SharedPeople shared = shared_people(cohort_.samples, settings_.beyond, settings_.cache);
    log.note("{} of the samples are in the scan of composition too", n_shared_ = shared.count);
    phenotypes.survival->has_composition_scan = true;
    phenotypes.survival->composition_traits = std::move(shared.traits);
  }
  if (phenotypes.interaction && !cohort_.composition && !settings_.published()) {
    log.note(
        "where one group varies more, a variant's main effect can cause a small interaction_p. That is ruled out with "
        "--composition, but distances alone do not allow it");
  }
  if (!cohort_.composition) return;
  static_cast<void>(reference_type(*cohort_.composition, settings_.reference_type));  // checks the name
  if (settings_.runs("cell-types"))
    phenotypes.log_ratios = log_ratios(*cohort_.composition, settings_.reference_type, log);
  const LineageShares shares = lineage_shares(*cohort_.composition);
  phenotypes.lineages = stats::lineage_traits(shares);
  if (phenotypes.interaction) phenotypes.shares = {cohort_.composition->proportions, shares.parents};
  lineage_members_ = lineage_members(shares, cohort_.composition->proportions.cols());
  if (settings_.runs("lineages") || settings_.runs("profile"))
    log.note("{} cell types and lineages are distinct, and in at least a fifth of the samples",
             phenotypes.lineages.n_tested);
}

std::shared_ptr<const stats::Traits> ScanSetup::make_traits(std::vector<stats::Covariate> covariates) const {
  const Index n = std::ssize(cohort_.samples);
  const Index rank = rank_of(covariates, n);
  if (const Index needed = std::max(kFewestSamples, rank + kFewestDegreesOfFreedom); n < needed) {
    throw Error(
        "Only {} samples are in all inputs, and a scan with {} covariate columns needs at least {}. Check the "
        "counts above, or use fewer covariates.",
        n, rank - 1, needed);
  }
  return std::make_shared<stats::Traits>(cohort_.phenotypes, std::move(covariates), n);
}

io::RunRecord ScanSetup::record(const std::filesystem::path& directory) const {
  io::RunRecord run{.numerics = stats::kNumericsRevision,
                    .program_version = std::string(program_version()),
                    .directory = std::filesystem::absolute(directory).lexically_normal(),
                    .n_samples = cohort_.samples.size(),
                    .n_shared = n_shared_,
                    .large_cohort = cohort_.phenotypes.large,
                    .method = {!kinship().mixed       ? "independent"
                               : kinship_->is_dense() ? "dense"
                                                      : "families",
                               kinship().mixed || cohort_.phenotypes.large},
                    .notes = notes_,
                    .kinship = kinship(),
                    .lineage_members = lineage_members_};
  record_settings(settings_, run);
  run.id = identity(run);
  return run;
}

std::string ScanSetup::identity(const io::RunRecord& run) const {
  io::Digest digest = io::start_identity(run);
  add_tables_to(digest, run.settings);
  kinship_->add_to(digest);
  return digest.text();
}

void ScanSetup::add_tables_to(io::Digest& digest, const io::Settings& settings) const {
  cohort_.add_phenotypes_to(digest);
  for (const auto& [flag, values] : settings) {
    if (!values.empty()) digest.add(flag);
    for (const std::string& value : values) digest.add(value);
  }
  for (const io::SampleId& sample : cohort_.samples) digest.add(sample.individual);
  for (const stats::Covariate& covariate : cohort_.covariates) digest.add_matrix(covariate.values);
  digest.add_matrix(sex_covariate(cohort_.sexes).values);
  filter_.add_to(digest);
}

const ScanSetup::XChromosome& ScanSetup::x_chromosome(const io::GenotypeSource& source) const {
  const std::scoped_lock lock(x_mutex_);
  const auto known = std::ranges::find(x_chromosomes_, source.path, &XChromosome::file);
  if (known != x_chromosomes_.end()) return *known;

  XChromosome x{source.path, find_sexes(cohort_.sexes, source, cohort_.samples, log_), autosomal_};
  const Index n = std::ssize(cohort_.samples);
  x.male_share = static_cast<double>(std::ranges::count(x.sexes, io::Sex::male)) / static_cast<double>(n);
  if (const auto same = std::ranges::find(x_chromosomes_, x.sexes, &XChromosome::sexes); same != x_chromosomes_.end()) {
    x.stratum = same->stratum;
  } else if (!x.sexes.empty()) {
    std::vector<stats::Covariate> covariates = autosomal_->traits().covariates();
    covariates.push_back(sex_covariate(x.sexes));
    if (rank_of(covariates, n) > autosomal_->traits().basis().cols())
      x.stratum = std::make_shared<Stratum>(make_traits(std::move(covariates)), "", *commons_);
  }
  return x_chromosomes_.emplace_back(std::move(x));
}

Prepared ScanSetup::prepare(const io::GenotypeSource& source, const io::Variant& variant, const io::Calls& calls,
                            const stats::DosageSummary* known) const {
  Prepared prepared{.stratum = autosomal_.get()};
  double haploid_share = 0;
  if (const auto own = of_chromosome_.find(variant.chromosome); own != of_chromosome_.end())
    prepared.stratum = own->second.get();
  if (variant.chromosome == settings_.karyotype.x()) {
    const XChromosome& x = x_chromosome(source);
    if (x.sexes.empty()) return {.skip = Skip::unknown_sex};
    prepared.stratum = x.stratum.get();
    if (is_haploid_in_males(variant, calls, settings_.karyotype, settings_.genome_build)) {
      double_hidden_haploid_dosages(calls, x.sexes);
      haploid_share = x.male_share;
    }
  }
  if (takes_hard_calls_) {
    // Adding 2^23 leaves a float no fraction, and unlike std::round it vectorises.
    for (float& dosage : calls.dosages) dosage = (dosage + 0x1p23F) - 0x1p23F;
  }
  prepared.summary = known != nullptr
                         ? *known
                         : stats::loops_for<stats::LaneLoops>().summarise(calls.dosages.data(), calls.dosages.size());
  prepared.quality = imputation_quality(variant, prepared.summary, haploid_share);
  prepared.skip = filter_.after_decoding(prepared.quality, prepared.summary, cohort_.samples.size());
  // The sex chromosomes of a cross have proportions of their own, and so have the regions that X and Y share.
  if (prepared.skip || std::ranges::count(not_diploid_, variant.chromosome) > 0) return prepared;
  prepared.log_hwe_p = stats::log_hardy_weinberg_p(
      known != nullptr ? stats::count_heterozygous(*known) : stats::count_heterozygous(calls.dosages), prepared.summary,
      std::max(kinship().tolerated_excess, stats::kLeastToleratedExcess));
  if (prepared.log_hwe_p < log_least_hwe_p_) prepared.skip = Skip::low_hwe_p;
  return prepared;
}

}  // namespace composcan::engine
