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

ScanCohort load_survival_cohort(CohortOptions options, SampleJoin& join, Log& log) {
  constexpr double kBytesPerSampleAndThread = 1500;
  assign_covariates(options.covariates, options.clinical);
  ClinicalTable clinical(options.clinical);
  const std::size_t handle = clinical.narrow(join);
  const CovariateTables tables(options.covariates, join);
  const Rows rows = join.rows(handle);
  ScanCohort cohort{.samples = join.samples(), .covariates = tables.covariates(join, log), .sexes = tables.sexes(join)};
  cohort.phenotypes.survival = {clinical.outcomes(rows)};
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

}  // namespace

// Computed distances may differ between CPUs in their last digit, so a composition stands for them.
void ScanCohort::add_phenotypes_to(io::Digest& digest) const {
  if (phenotypes.survival) {
    for (const stats::Outcome& o : phenotypes.survival->outcomes)
      digest.add(fmt::format("{} {} {} {}", o.time, o.died, o.entry, o.stratum));
  }
  if (composition) return composition->add_to(digest);
  for (const stats::DistanceSource& source : phenotypes.distances.sources()) {
    digest.add_matrix(source.matrix);
    if (phenotypes.large) digest.add_matrix(source.mean_distances);
  }
}

ScanCohort load_scan_cohort(const CohortOptions& options, const std::vector<io::SampleId>& genotyped,
                            const std::string& genotype_file, Log& log) {
  SampleJoin join(genotyped, genotype_file, log, IdMap(options.ids));
  join.select(options.lists);
  if (options.of_survival()) return load_survival_cohort(options, join, log);
  DistanceInput distances(options.distances, join, log);
  const CovariateTables tables(options.covariates, join);
  ScanCohort cohort{.samples = join.samples(), .covariates = tables.covariates(join, log), .sexes = tables.sexes(join)};
  cohort.composition = distances.composition(join, log);
  cohort.phenotypes.large = !options.on_all_pairs && std::ssize(cohort.samples) >= stats::kLargeCohort;
  const bool needs_distances = options.needs_distances || !cohort.composition;
  if (cohort.phenotypes.large) {
    require_linear_room(cohort, distances);
    if (needs_distances) distances.add_anchored(join, cohort.composition, cohort.phenotypes.distances);
  } else if (needs_distances) {
    require_room(cohort.samples.size(), distances, options.test_bytes_per_pair);
    distances.for_each(join, [&](const std::string& name, stats::DistanceSource values) {
      cohort.phenotypes.distances.add(name, std::move(values));
    });
  }
  log.note("{} samples analysed", cohort.samples.size());
  return cohort;
}

std::vector<std::uint32_t> genotype_columns(const std::vector<io::SampleId>& cohort,
                                            const std::vector<io::SampleId>& genotyped,
                                            const std::string& genotype_file) {
  Log quiet;
  SampleJoin join(cohort, "the first genotype file", quiet);
  const Rows rows = join.rows(join.intersect(genotyped, genotype_file));
  if (rows.size() != cohort.size()) {
    const std::vector<io::SampleId> found = join.samples();
    throw Error("{}: it lacks {} of the analysed samples, such as {}. List those that all files share with --keep.",
                genotype_file, cohort.size() - rows.size(),
                io::in_quotes(std::ranges::mismatch(cohort, found).in1->label()));
  }
  return {rows.begin(), rows.end()};
}

}  // namespace composcan::engine
