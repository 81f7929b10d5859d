#include "engine/scan/scan_setup.h"

#include <cmath>

#include "engine/scan/conditioning.h"
#include "engine/scan/setup_cache.h"
#include "engine/scan/sex_chromosome.h"
#include "io/chromosome.h"
#include "io/genotypes/haploid.h"
#include "io/text.h"
#include "stats/scan/exact_tests.h"
#include "stats/scan/published_tests.h"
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
  // A test keeps a triangle of floats. The published method keeps whole matrices, and multiplies several.
  const int n_tests =
      (settings.runs("distance") ? 1 : 0) + (settings.runs("kernel") ? 1 : 0) + (settings.interaction.empty() ? 0 : 1);
  options.test_bytes_per_pair = settings.published() ? 64 : 2 * n_tests;
  std::vector<std::string>& names = options.covariate_names;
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
        "--interaction {}: {} has no such column, or it is constant or collinear. Name a covariate that varies.", name,
        settings.cohort.covariates.string());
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

const stats::VariantTests& Model::tests() const {
  const std::scoped_lock lock(building_);
  if (!tests_) tests_ = build_(covariates_);
  return *tests_;
}

ScanSetup::ScanSetup(ScanSettings settings, const std::vector<io::SampleId>& genotyped,
                     const std::string& genotype_file, const std::vector<io::GenotypeSource>& sources, Log& log)
    : settings_(std::move(settings)), log_(log), filter_(settings_.filters) {
  const std::size_t earlier_notes = log.notes().size();
  cohort_ = load_scan_cohort(cohort_options(settings_), genotyped, genotype_file, log);
  plan_tests();
  for (stats::Covariate& variant : variant_covariates(settings_.condition, sources, cohort_.samples)) {
    log.note("conditioning on {}", io::in_quotes(variant.name));
    cohort_.covariates.push_back(std::move(variant));
  }
  autosomal_ = make_model(cohort_.covariates);
  notes_ = log.notes();
  notes_.erase(notes_.begin(), notes_.begin() + static_cast<std::ptrdiff_t>(earlier_notes));
}

void ScanSetup::plan_tests() {
  plan_.distance = settings_.runs("distance");
  plan_.kernel = settings_.runs("kernel");
  plan_.screen = !settings_.no_screen;
  if (cohort_.composition)
    static_cast<void>(reference_type(*cohort_.composition, settings_.reference_type));  // checks the name
  if (settings_.runs("cell-types")) plan_.log_ratios = log_ratios(*cohort_.composition, settings_.reference_type, log_);
  if (!settings_.interaction.empty()) plan_.interaction = interacting_values(settings_, cohort_.covariates);
}

std::shared_ptr<const Model> ScanSetup::make_model(std::vector<stats::Covariate> covariates) const {
  const Index n = std::ssize(cohort_.samples);
  const Index rank = rank_of(covariates, n);
  if (const Index needed = std::max(kFewestSamples, rank + kFewestDegreesOfFreedom); n < needed) {
    throw Error(
        "Only {} samples are in all inputs, and a scan with {} covariate columns needs at least {}. Check the "
        "counts above, or use fewer covariates.",
        n, rank - 1, needed);
  }
  return std::make_shared<Model>(std::move(covariates), [this, n](const std::vector<stats::Covariate>& all) {
    if (settings_.published()) return stats::published_tests(cohort_.distances, all, plan_.interaction);
    if (settings_.cache.empty()) return stats::exact_tests(cohort_.distances, all, n, plan_);
    io::Digest inputs;
    inputs.add(std::to_string(stats::kNumericsRevision));
    for (const stats::Covariate& covariate : all) {
      inputs.add_matrix(covariate.values);
      inputs.add(std::to_string(covariate.levels.size()));
    }
    if (plan_.interaction) inputs.add_matrix(*plan_.interaction);
    return stats::exact_tests(cohort_.distances, all, n, plan_, setup_cache(settings_.cache, inputs, cohort_, log_));
  });
}

io::RunRecord ScanSetup::record(const std::filesystem::path& directory) const {
  io::RunRecord run{.numerics = stats::kNumericsRevision,
                    .program_version = std::string(program_version()),
                    .directory = std::filesystem::absolute(directory).lexically_normal(),
                    .n_samples = cohort_.samples.size(),
                    .notes = notes_};
  record_settings(settings_, run);
  run.id = identity(run);
  return run;
}

std::string ScanSetup::identity(const io::RunRecord& run) const {
  io::Digest digest(run.format_version == 1 ? io::Digest::Hash::crc32 : io::Digest::Hash::xxh3);
  if (run.format_version > 1) digest.add(std::to_string(run.numerics));
  cohort_.add_distances_to(digest);
  for (const auto& [flag, values] : run.settings) {
    if (!values.empty()) digest.add(flag);
    for (const std::string& value : values) digest.add(value);
  }
  for (const io::SampleId& sample : cohort_.samples) digest.add(sample.individual);
  for (const stats::Covariate& covariate : cohort_.covariates) digest.add_matrix(covariate.values);
  digest.add_matrix(sex_covariate(cohort_.sexes).values);
  filter_.add_to(digest);
  return digest.text();
}

const ScanSetup::XChromosome& ScanSetup::x_chromosome(const io::GenotypeSource& source) const {
  const std::scoped_lock lock(x_mutex_);
  const auto known = std::ranges::find(x_chromosomes_, source.path, &XChromosome::file);
  if (known != x_chromosomes_.end()) return *known;

  XChromosome x{source.path, find_sexes(cohort_.sexes, source, cohort_.samples, log_), autosomal_};
  const Index n = std::ssize(cohort_.samples);
  if (const auto same = std::ranges::find(x_chromosomes_, x.sexes, &XChromosome::sexes); same != x_chromosomes_.end()) {
    x.model = same->model;
  } else if (!x.sexes.empty()) {
    std::vector<stats::Covariate> covariates = cohort_.covariates;
    covariates.push_back(sex_covariate(x.sexes));
    if (rank_of(covariates, n) > rank_of(cohort_.covariates, n)) x.model = make_model(std::move(covariates));
  }
  return x_chromosomes_.emplace_back(std::move(x));
}

Prepared ScanSetup::prepare(const io::GenotypeSource& source, const io::Variant& variant,
                            const io::Calls& calls) const {
  Prepared prepared{.model = autosomal_.get()};
  if (variant.chromosome == io::kChromosomeX) {
    const XChromosome& x = x_chromosome(source);
    if (x.sexes.empty()) return {.skip = Skip::unknown_sex};
    prepared.model = x.model.get();
    if (calls.ploidy_hidden && !is_pseudo_autosomal(variant, settings_.genome_build)) {
      io::double_haploid_dosages(calls.dosages, [&](std::size_t i) { return x.sexes[i] == io::Sex::male; });
    }
  }
  if (settings_.published()) {
    // Adding 2^23 leaves a float no fraction, and unlike std::round it vectorises.
    for (float& dosage : calls.dosages) dosage = (dosage + 0x1p23F) - 0x1p23F;
  }
  prepared.summary = stats::loops_for<stats::LaneLoops>().summarise(calls.dosages.data(), calls.dosages.size());
  prepared.skip = filter_.after_decoding(variant, prepared.summary, calls.dosages.size());
  return prepared;
}

}  // namespace composcan::engine
