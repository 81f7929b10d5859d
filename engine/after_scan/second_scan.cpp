#include "engine/after_scan/second_scan.h"

#include <algorithm>

#include "engine/after_scan/reopened_run.h"
#include "engine/scan/scan.h"
#include "engine/survival/shared_people.h"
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
  ScanOptions options{inputs.setup().settings(), inputs.sources()};
  for (const io::JobRecord& job : run.jobs)
    std::ranges::copy(job.regions, std::back_inserter(options.selection.regions));
  if (std::ranges::any_of(run.jobs, [](const io::JobRecord& job) { return job.regions.empty(); }))
    options.selection.regions.clear();
  for (const io::GenotypeSource& source : run.run.kinship.panel)
    options.kinship_sources.push_back(run.directory.locate(source));
  if (options.settings.kinship != Kinship::file)
    options.settings.kinship = run.run.kinship.mixed ? Kinship::always : Kinship::none;
  return options;
}

}  // namespace

SecondScan::SecondScan(const io::ResultsSource& first, const std::filesystem::path& second, bool disjoint, Log& log) {
  const io::FinishedRun run = io::check_run({.path = second, .partial = first.partial}, log);
  results_ = io::results_of(run);
  if (std::filesystem::is_directory(first.path)) {
    Log quiet;
    const io::FinishedRun scan = io::check_run(first, quiet);
    // Two cohorts may use the same IDs for different people, but one file cannot.
    const bool of_survival = run.run.inputs.contains("clinical") && !scan.run.inputs.contains("clinical");
    if (of_survival && (!disjoint || share_genotype_file(scan, run))) settle_overlap(scan, run, log);
  }
  if (disjoint && overlap_.n_shared > 0)
    throw Error("--disjoint: {} people are in both {} and {}. Leave it out, and they will be adjusted for.",
                overlap_.n_shared, first.path.string(), second.string());
  if (disjoint) overlap_.kind = Overlap::Kind::stated_none;
}

void SecondScan::settle_overlap(const io::FinishedRun& first, const io::FinishedRun& second, Log& log) {
  overlap_.n_shared = second.run.n_shared;
  if (recorded_settings(second.run, second.directory).beyond_id != first.run.id) {
    std::optional<ReopenedRun> inputs;
    try {
      const std::vector<Index> places =
          places_among(inputs.emplace(second).setup().cohort().samples, ReopenedRun(first).setup().cohort().samples);
      overlap_.n_shared = places.size() - std::ranges::count(places, -1);
    } catch (const Error& error) {
      log.note("the people in both scans cannot be counted: {}", error.what());
      overlap_ = {};
      return;
    }
    if (overlap_.n_shared > 0) {
      log.note(
          "{} people are in both scans, so survival is scanned again to adjust for them; survival scan --beyond saves "
          "this step",
          overlap_.n_shared);
      ScanOptions options = options_of(second, *inputs);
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
