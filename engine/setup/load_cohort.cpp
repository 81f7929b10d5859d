#include "engine/setup/load_cohort.h"

#include <algorithm>
#include <optional>

#include "engine/composition/distance_input.h"
#include "io/limits.h"
#include "io/text.h"
#include "stats/traits/anchors.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

// Each matrix and its tests, one more to work in, and the threads' batches of variants.
void require_room(std::size_t n, const DistanceInput& distances, int test_bytes_per_pair) {
  constexpr double kBytesPerSampleAndThread = 8000;
  if (n > io::kMostAnalysedSamples)
    throw Error(
        "{} samples are beyond the limit of {} for tests on all pairs. Leave out --no-screen and --method, or take a "
        "subset with --keep.",
        n, io::kMostAnalysedSamples);
  const auto pairs = static_cast<double>(n * n);
  const double bytes =
      pairs * (static_cast<double>(distances.n_distinct()) * (sizeof(double) + test_bytes_per_pair) + sizeof(double)) +
      kBytesPerSampleAndThread * static_cast<double>(n) * (thread_count() + 2);
  require_memory(bytes - distances.bytes_held(), fmt::format("A scan of {} samples", n));
}

// The traits in their several forms, which is about 100 bytes for each cell type and distance axis of a sample.
void require_linear_room(const ScanCohort& cohort, const DistanceInput& distances) {
  constexpr double kBytesPerThread = 100;
  const std::size_t n_types = cohort.composition ? cohort.composition->cell_types.size() : stats::kAnchors / 8;
  const auto per_sample = static_cast<double>(100 * n_types + 1000 * distances.n_distinct());
  require_memory(static_cast<double>(cohort.samples.size()) * (per_sample + kBytesPerThread * thread_count()),
                 fmt::format("A scan of {} samples", cohort.samples.size()));
}

// A name in --covar-name that no table of --covar has is a column of the clinical table.
void assign_covariates(CovariateOptions& tables, ClinicalOptions& clinical) {
  if (tables.names.empty()) return;
  std::vector<io::SampleTable> read;
  for (const std::filesystem::path& file : tables.files) read.push_back(io::read_sample_table(file));
  const auto move_clinical = [&](std::vector<std::string>& names, std::vector<std::string>& clinical_names) {
    const auto in_tables = [&](const std::string& name) {
      return std::ranges::any_of(read, [&](const io::SampleTable& table) { return table.find(name) != nullptr; });
    };
    const auto others = std::ranges::stable_partition(names, in_tables);
    clinical_names.insert(clinical_names.end(), others.begin(), others.end());
    names.erase(others.begin(), others.end());
  };
  move_clinical(tables.names, clinical.covariate_names);
  move_clinical(tables.categorical, clinical.categorical);
  if (tables.names.empty()) tables.files.clear();
}

ScanCohort load_survival_cohort(CohortOptions options, double fit_p, SampleJoin& join, Log& log) {
  constexpr double kBytesPerSampleAndThread = 1500;
  assign_covariates(options.covariates, options.clinical);
  ClinicalTable clinical(options.clinical);
  const std::size_t handle = clinical.narrow(join);
  const CovariateTables tables(options.covariates, join);
  const Rows rows = join.rows(handle);
  ScanCohort cohort{.samples = join.samples(), .covariates = tables.covariates(join, log), .sexes = tables.sexes(join)};
  cohort.phenotypes.survival = {clinical.outcomes(rows), fit_p};
  cohort.phenotypes.large = std::ssize(cohort.samples) >= stats::kLargeCohort;
  if (const io::Column* sex = clinical.table().find("sex"); cohort.sexes.empty() && sex != nullptr)
    cohort.sexes = read_sexes(*sex, rows);

  std::erase_if(cohort.covariates, [&](const stats::Covariate& covariate) {
    const bool is_outcome =
        io::find_name({options.clinical.time, options.clinical.status_column()}, covariate.name).has_value();
    if (is_outcome) log.note("covariate {} dropped: it is the outcome", io::in_quotes(covariate.name));
    return is_outcome;
  });
  std::ranges::move(clinical.covariates(rows, log), std::back_inserter(cohort.covariates));
  require_memory(kBytesPerSampleAndThread * static_cast<double>(rows.size()) * thread_count(),
                 fmt::format("A scan of {} samples", rows.size()));
  log.note("{} samples analysed, with {} events", rows.size(),
           std::ranges::count_if(cohort.phenotypes.survival->outcomes, &stats::Outcome::died));
  return cohort;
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

void add_composition_phenotypes(const ScanSettings& settings, ScanCohort& cohort, Log& log) {
  if (!settings.interaction.empty()) cohort.phenotypes.interaction = interacting_values(settings, cohort.covariates);
  if (cohort.phenotypes.interaction && !cohort.composition && !settings.published()) {
    log.note(
        "where one group varies more, a variant's main effect can cause a small interaction_p. That is ruled out with "
        "--composition, but distances alone do not allow it");
  }
  if (!cohort.composition) return;
  static_cast<void>(reference_type(*cohort.composition, settings.reference_type));  // checks the name
  if (settings.runs("cell-types"))
    cohort.phenotypes.log_ratios = log_ratios(*cohort.composition, settings.reference_type, log);
  cohort.add_lineages();
  if (settings.runs("lineages") || settings.runs("profile"))
    log.note("{} cell types and lineages are distinct, and in at least a fifth of the samples",
             cohort.phenotypes.lineages.n_tested);
}

ScanCohort load_composition_cohort(const ScanSettings& settings, SampleJoin& join, Log& log) {
  DistanceInput distances(settings.cohort.distances, join, log);
  CovariateOptions covariates = settings.cohort.covariates;
  std::vector<std::string>& names = covariates.names;
  if (!settings.interaction.empty() && !names.empty() && std::ranges::count(names, settings.interaction) == 0)
    names.insert(names.begin(), settings.interaction);
  const CovariateTables tables(covariates, join);
  ScanCohort cohort{.samples = join.samples(), .covariates = tables.covariates(join, log), .sexes = tables.sexes(join)};
  cohort.composition = distances.composition(join, log);
  cohort.phenotypes.large =
      !settings.on_all_pairs && !settings.published() && std::ssize(cohort.samples) >= stats::kLargeCohort;
  bool needs_distances = !cohort.composition;
  int test_bytes_per_pair = 0;
  for (const stats::TestKind* kind : settings.plan().kinds) {
    needs_distances |= kind->input == stats::TestKind::Input::each_distance;
    test_bytes_per_pair += kind->bytes_per_pair;
  }
  if (cohort.phenotypes.large) {
    require_linear_room(cohort, distances);
    if (needs_distances) distances.add_anchored(join, cohort.composition, cohort.phenotypes.distances);
  } else if (needs_distances) {
    require_room(cohort.samples.size(), distances, test_bytes_per_pair);
    distances.for_each(join, [&](const std::string& name, stats::DistanceSource values) {
      cohort.phenotypes.distances.add(name, std::move(values));
    });
  }
  log.note("{} samples analysed", cohort.samples.size());
  return cohort;
}

}  // namespace

ScanCohort load_cohort(const ScanSettings& settings, const std::vector<io::SampleId>& genotyped,
                       const std::string& genotype_file, Log& log) {
  SampleJoin join(genotyped, genotype_file, log, IdMap(settings.cohort.ids));
  join.select(settings.cohort.lists);
  if (settings.cohort.of_survival()) return load_survival_cohort(settings.cohort, settings.fit_p, join, log);
  ScanCohort cohort = load_composition_cohort(settings, join, log);
  add_composition_phenotypes(settings, cohort, log);
  return cohort;
}

}  // namespace composcan::engine
