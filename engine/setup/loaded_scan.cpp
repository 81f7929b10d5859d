#include "engine/setup/loaded_scan.h"

#include "engine/genotypes/read_panel.h"
#include "engine/genotypes/sex_chromosome.h"
#include "engine/model/shared_people.h"
#include "engine/setup/conditioning.h"
#include "engine/setup/given_kinship.h"
#include "engine/setup/load_cohort.h"
#include "engine/setup/recorded_settings.h"
#include "engine/setup/reopened_run.h"
#include "io/results/fingerprint.h"
#include "io/results/migration.h"
#include "io/text.h"
#include "support/error.h"
#include "support/version.h"

namespace composcan::engine {

LoadedScan::LoadedScan(ScanSettings settings, const ScanInputs& inputs, Log& log)
    : settings_(std::move(settings)),
      filter_(settings_.filters, settings_.karyotype),
      panel_(io::absolute_sources(inputs.panel)),
      model_(build_model(inputs, log)),
      variants_(settings_, filter_, model_, log) {
  log.note("kinship: {}", model_.kinship().record().summary);
}

ScanModel LoadedScan::build_model(const ScanInputs& inputs, Log& log) const {
  Log own(&log);
  ScanCohort cohort = load_cohort(settings_, inputs.genotyped, inputs.genotype_file, own);
  if (!settings_.beyond.empty()) {
    std::optional<ReopenedRun> reopened;
    const ScanModel& other = inputs.beyond != nullptr
                                 ? *inputs.beyond
                                 : reopened.emplace(io::RunDirectory(settings_.beyond), settings_.cache).scan().model();
    if (other.cohort().phenotypes.survival)
      throw Error("--beyond {}: this is a scan of survival. Name a run of gwas.", settings_.beyond.string());
    add_composition_traits(cohort, other);
    own.note("{} of the samples are in the scan of composition too", cohort.n_shared);
  }
  for (stats::Covariate& variant : variant_covariates(settings_, inputs.conditioning, cohort)) {
    own.note("conditioning on {}", io::in_quotes(variant.name));
    cohort.covariates.push_back(std::move(variant));
  }
  cohort.notes = own.notes();
  KinshipSources kinship = kinship_sources(cohort, log);
  return {std::move(cohort), settings_.plan(), std::move(kinship), inputs.decided};
}

KinshipSources LoadedScan::kinship_sources(const ScanCohort& cohort, Log& log) const {
  const auto samples = std::make_shared<const std::vector<io::SampleId>>(cohort.samples);
  KinshipSources sources{.mode = settings_.kinship_mode(),
                         .pcs = settings_.pcs,
                         .only_warn = settings_.published(),
                         .panel = [this, samples](stats::PanelSize size) { return read_panel(panel_, *samples, size); },
                         .file = settings_.kinship_file,
                         .matrix = [this, samples] { return read_given_kinship(settings_.kinship_file, *samples); },
                         .pairs = [this, samples] { return read_given_pairs(settings_.kinship_file, *samples); }};
  if (settings_.cache.empty()) return sources;
  io::RunRecord run{.numerics = stats::kNumericsRevision};
  record_settings(settings_, run);
  io::Digest digest = io::start_identity(run);
  add_tables_to(digest, cohort, run.settings);
  for (const io::GenotypeSource& source : panel_) digest.add(io::genotype_fingerprint(source));
  sources.cache = {settings_.cache, digest, log};
  return sources;
}

io::RunRecord LoadedScan::record(const std::filesystem::path& directory) const {
  constexpr std::array kCovarianceNames{"independent", "families", "dense"};
  const ScanKinship& kinship = model_.kinship();
  io::RunRecord run{
      .numerics = stats::kNumericsRevision,
      .program_version = std::string(program_version()),
      .directory = std::filesystem::absolute(directory).lexically_normal(),
      .n_samples = cohort().samples.size(),
      .n_shared = cohort().n_shared,
      .large_cohort = cohort().phenotypes.large,
      .method = {kCovarianceNames.at(static_cast<std::size_t>(kinship.kind())), model_.method().on_traits},
      .notes = cohort().notes,
      .kinship = kinship.record(),
      .lineage_members = cohort().lineage_members};
  run.kinship.panel = kinship.used_panel() ? panel_ : std::vector<io::GenotypeSource>();
  record_settings(settings_, run);
  run.id = identity(run);
  return run;
}

std::string LoadedScan::identity(const io::RunRecord& run) const {
  io::Digest digest = io::start_identity(run);
  add_tables_to(digest, cohort(), run.settings);
  model_.kinship().add_to(digest);
  return digest.text();
}

void LoadedScan::add_tables_to(io::Digest& digest, const ScanCohort& cohort, const io::Settings& settings) const {
  cohort.add_phenotypes_to(digest);
  for (const auto& [flag, values] : settings) {
    if (!values.empty()) digest.add(flag);
    for (const std::string& value : values) digest.add(value);
  }
  for (const io::SampleId& sample : cohort.samples) digest.add(sample.individual);
  for (const stats::Covariate& covariate : cohort.covariates) digest.add_matrix(covariate.values);
  digest.add_matrix(sex_covariate(cohort.sexes).values);
  filter_.add_to(digest);
}

}  // namespace composcan::engine
