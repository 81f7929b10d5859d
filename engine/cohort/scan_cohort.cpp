#include "engine/cohort/scan_cohort.h"

#include <algorithm>
#include <optional>

#include "engine/cohort/distance_input.h"
#include "engine/samples/covariates.h"
#include "io/limits.h"
#include "io/text.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

class CovariateInput {
 public:
  CovariateInput(const CohortOptions& options, SampleJoin& join)
      : options_(options), table_(io::read_sample_table(options.covariates)) {
    handle_ = join.intersect(table_.ids, table_.file);
    columns_ = choose_columns(table_, options.covariate_names, true);
    drop_incomplete(join, handle_, columns_);
  }

  void fill(const SampleJoin& join, ScanCohort& cohort, Log& log) const {
    const Rows rows = join.rows(handle_);
    cohort.covariates = make_covariates(table_, columns_, rows, options_.categorical, log);
    const io::Column* sex = options_.sex_column.empty() ? table_.find("sex") : &table_.column(options_.sex_column);
    if (sex != nullptr) cohort.sexes = read_sexes(*sex, rows);
  }

 private:
  const CohortOptions& options_;
  io::SampleTable table_;
  std::size_t handle_ = 0;
  std::vector<const io::Column*> columns_;
};

// Each matrix and its tests, one more to work in, and the threads' batches of variants.
void require_room(std::size_t n, const DistanceInput& distances, int test_bytes_per_pair) {
  constexpr double kBytesPerSampleAndThread = 8000;
  if (n > io::kMostAnalysedSamples)
    throw Error("{} samples are beyond the limit of {}. Take a subset with --keep.", n, io::kMostAnalysedSamples);
  const auto pairs = static_cast<double>(n * n);
  const double bytes =
      pairs * (static_cast<double>(distances.n_distinct()) * (sizeof(double) + test_bytes_per_pair) + sizeof(double)) +
      kBytesPerSampleAndThread * static_cast<double>(n) * (thread_count() + 2);
  require_memory(bytes - distances.bytes_held(), fmt::format("A scan of {} samples", n));
}

}  // namespace

// Computed distances may differ between CPUs in their last digit, so a composition stands for them.
void ScanCohort::add_distances_to(io::Digest& digest) const {
  if (composition) return composition->add_to(digest);
  for (const stats::DistanceSource& source : phenotypes.distances.sources()) digest.add_matrix(source.matrix);
}

ScanCohort load_scan_cohort(const CohortOptions& options, const std::vector<io::SampleId>& genotyped,
                            const std::string& genotype_file, Log& log) {
  SampleJoin join(genotyped, genotype_file, log, IdMap(options.id_map));
  if (!options.keep.empty()) join.keep(io::read_sample_list(options.keep), options.keep.string());
  if (!options.remove.empty()) join.remove(io::read_sample_list(options.remove), options.remove.string());
  DistanceInput distances(options.distances, join, log);
  std::optional<CovariateInput> covariates;
  if (!options.covariates.empty()) covariates.emplace(options, join);

  ScanCohort cohort{.samples = join.samples()};
  if (covariates) covariates->fill(join, cohort, log);
  cohort.composition = distances.composition(join);
  if (options.needs_distances || !cohort.composition) {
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
