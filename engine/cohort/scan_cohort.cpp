#include "engine/cohort/scan_cohort.h"

#include <algorithm>
#include <optional>

#include "engine/cohort/distance_input.h"
#include "io/limits.h"
#include "io/text.h"
#include "stats/scan/anchors.h"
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

}  // namespace

// Computed distances may differ between CPUs in their last digit, so a composition stands for them.
void ScanCohort::add_distances_to(io::Digest& digest) const {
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
