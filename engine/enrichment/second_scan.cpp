#include "engine/enrichment/second_scan.h"

#include <algorithm>

#include "engine/enrichment/shared_genotypes.h"
#include "engine/samples/id_matching.h"
#include "engine/scan/scan.h"
#include "engine/setup/recorded_settings.h"
#include "engine/setup/reopened_run.h"
#include "io/results/fingerprint.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

bool share_genotype_file(const io::FinishedRun& a, const io::FinishedRun& b) {
  return std::ranges::any_of(a.jobs, [&](const io::JobRecord& own) {
    return !own.fingerprint.empty() && std::ranges::any_of(b.jobs, [&](const io::JobRecord& other) {
      return io::content_part(own.fingerprint) == io::content_part(other.fingerprint);
    });
  });
}

// The same scan, as one job.
ScanOptions options_of(const io::FinishedRun& run, const ReopenedRun& inputs) {
  ScanOptions options{inputs.scan().settings(), inputs.sources()};
  for (const io::JobRecord& job : run.jobs)
    std::ranges::copy(job.regions, std::back_inserter(options.selection.regions));
  if (std::ranges::any_of(run.jobs, [](const io::JobRecord& job) { return job.regions.empty(); }))
    options.selection.regions.clear();
  for (const io::GenotypeSource& source : run.run.kinship.panel)
    options.kinship_sources.push_back(run.directory.locate(source));
  if (options.settings.kinship_mode() != Kinship::file)
    options.settings.kinship = run.run.kinship.mixed ? "always" : "none";
  return options;
}

}  // namespace

SecondScan::SecondScan(const io::ResultsSource& first, const std::filesystem::path& second, bool disjoint, Log& log)
    : second_(io::check_run({.path = second, .partial = first.partial}, log)),
      disjoint_(disjoint),
      results_(io::results_of(second_)) {
  if (std::filesystem::is_directory(first.path)) {
    Log quiet;
    first_ = io::check_run(first, quiet);
    // Two cohorts may use the same IDs for different people, but one file cannot.
    const bool of_survival = second_.run.inputs.contains("clinical") && !first_->run.inputs.contains("clinical");
    if (of_survival && (!disjoint || share_genotype_file(*first_, second_))) count_by_id(log);
  }
  refuse_false_disjoint();
  if (disjoint) overlap_.kind = Overlap::Kind::stated_none;
}

void SecondScan::refuse_false_disjoint() const {
  if (!disjoint_ || overlap_.n_shared == 0) return;
  throw Error("--disjoint: {} people are in both {} and {}. Leave it out, and they will be adjusted for.",
              overlap_.n_shared, first_->directory.path().string(), second_.directory.path().string());
}

void SecondScan::compare_genotypes(const VariantIndex& index, std::span<const std::uint32_t> shared) {
  if (!first_ || overlap_.kind == Overlap::Kind::unknown ||
      overlap_.n_shared == std::min(first_->run.n_samples, second_.run.n_samples))
    return;
  if (!inputs_are_at_hand(first_->directory) || !inputs_are_at_hand(second_.directory)) return;
  const std::optional<std::size_t> n_alike =
      count_shared_by_genotypes(ReopenedRun(*first_), ReopenedRun(second_), index, shared);
  overlap_.genotypes_compared = n_alike.has_value();
  if (n_alike <= overlap_.n_shared) return;
  overlap_ = {Overlap::Kind::unknown, *n_alike, true};
  refuse_false_disjoint();
}

void SecondScan::count_by_id(Log& log) {
  const io::FinishedRun& first = *first_;
  const io::FinishedRun& second = second_;
  overlap_.n_shared = second.run.n_shared;
  if (recorded_settings(second.run, second.directory).beyond_id != first.run.id) {
    if (!inputs_are_at_hand(first.directory) || !inputs_are_at_hand(second.directory)) {
      log.note("the people in both scans cannot be counted, as an input is gone or was a pipe");
      overlap_ = {};
      return;
    }
    const ReopenedRun inputs(second);
    overlap_.n_shared =
        match_genotyped(inputs.scan().cohort().samples, ReopenedRun(first).scan().cohort().samples).count;
    refuse_false_disjoint();
    if (overlap_.n_shared > 0) {
      log.note(
          "{} people are in both scans, so survival is scanned again to adjust for them; survival scan --beyond saves "
          "this step",
          overlap_.n_shared);
      ScanOptions options = options_of(second, inputs);
      options.settings.beyond = first.directory.path();
      options.out = scratch_.emplace().path();
      Log quiet;
      run_scan(options, quiet);
      results_ = io::open_results({.path = options.out}, quiet);
    }
  }
  overlap_.kind = overlap_.n_shared > 0 ? Overlap::Kind::adjusted : Overlap::Kind::none;
}

}  // namespace composcan::engine
