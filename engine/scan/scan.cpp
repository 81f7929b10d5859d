#include "engine/scan/scan.h"

#include <algorithm>
#include <atomic>
#include <deque>

#include "engine/genotypes/variant_lookup.h"
#include "engine/scan/scan_file.h"
#include "engine/setup/recorded_settings.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// Opens every file, and reads up to the first variant that would get a row. A pipe cannot be tried.
bool has_testable_variant(const ScanOptions& options, const LoadedScan& scan) {
  const std::vector<io::Region>& regions = options.selection.regions;
  const auto has_records = [&](const io::GenotypeSource& source) {
    return !io::chromosomes_in(source, regions).empty();
  };
  const bool anywhere = options.may_be_empty && std::ranges::any_of(options.sources, has_records);
  std::atomic<bool> found = false;
  for (const io::GenotypeSource& source : options.sources) {
    if (io::files_of(source).empty()) return true;
    const auto take = [&](const io::Variant& variant, const io::Calls& calls) -> InOrder {
      if (!scan.variants().prepare(source, variant, calls).skip) found = true;
      return {};
    };
    visit_variants(source, scan.cohort().samples, anywhere ? std::vector<io::Region>() : regions,
                   {[&](const io::Variant& variant) { return !scan.variants().before_decoding(variant); }, take,
                    [&] { return found.load(); }});
  }
  return found;
}

// One run of a command: its model, and a job for each file.
struct Run {
  // `first` is the run that a scan of survival is adjusted for.
  Run(const ScanOptions& options, const ScanSettings& settings, const std::filesystem::path& out,
      const io::GenotypeFile& first_file, const Run* first, Log& log)
      : directory(out),
        scan(validated(settings, first != nullptr ? first->record.id : ""),
             {first_file.samples(), io::display_name(options.sources.front().path),
              options.condition_sources.empty() ? options.sources : options.condition_sources,
              options.kinship_sources.empty() ? options.sources : options.kinship_sources, nullptr,
              first != nullptr ? &first->scan.model() : nullptr},
             log),
        record(scan.record(out)) {}

  io::RunDirectory directory;
  LoadedScan scan;
  io::RunRecord record;
  std::deque<Job> jobs;
};

// A job with --overwrite may have replaced the scan of composition, and been killed before it came to this run.
bool is_outdated(const Run& survival) {
  const io::RunDirectory& earlier = survival.directory;
  return !earlier.jobs().empty() &&
         recorded_settings(earlier.run(), earlier).beyond_id != survival.scan.settings().beyond_id;
}

// If a run has tested nothing, the jobs of that run and of those after it are taken back.
void refuse_empty_runs(const std::deque<Run>& runs, const ScanOptions& options, Log& log) {
  for (auto run = runs.begin(); run != runs.end(); ++run) {
    io::VariantCounts counts;
    for (const Job& job : run->jobs) counts += job.counts();
    if (const std::filesystem::path& list = options.settings.filters.exclude;
        run == runs.begin() && !list.empty() && !counts.skipped.contains("excluded"))
      log.note("{}: --exclude names none of these variants", list.string());
    if (counts.tested > 0 || options.selection.n_parts > 1 || (options.may_be_empty && counts.total() > 0)) continue;
    for (; run != runs.end(); ++run) {
      for (const Job& job : run->jobs) run->directory.remove_job(job.name());
    }
    const std::string file = io::display_name(options.sources.front().path);
    if (counts.total() == 0) throw Error("{}: there is no variant to test. Check the file, --chr and --range.", file);
    throw Error("{}: {}. Relax the filters that are named, or check the genotypes.", file, counts.summary());
  }
}

}  // namespace

void prepare_scan(const ScanOptions& options, Log& log) {
  refuse_cache_among_results(options.settings.cache, options.out);
  const Run run(options, options.settings, options.out, *io::open_genotypes(options.sources.front()), nullptr, log);
}

std::vector<std::string> run_scan(const ScanOptions& options, Log& log) {
  refuse_cache_among_results(options.settings.cache, options.out);
  std::unique_ptr<io::GenotypeFile> first_file = io::open_genotypes(options.sources.front());
  std::deque<Run> runs;
  runs.emplace_back(options, options.settings, options.out, *first_file, nullptr, log);
  if (options.survival)
    runs.emplace_back(options, *options.survival, options.out / kSurvivalFolder, *first_file, &runs[0], log);
  for (Run& run : runs) {
    for (const io::GenotypeSource& source : options.sources)
      run.jobs.emplace_back(options, run.scan, run.record, run.directory, source, log);
    if (options.overwrite && !run.directory.jobs().empty() && !has_testable_variant(options, run.scan)) {
      throw Error("{}: no variant would be tested, so the run in {} is kept. Check --chr, --range and the filters.",
                  io::display_name(options.sources.front().path), run.directory.path().string());
    }
  }
  for (Run& run : runs) {
    run.directory.claim(run.record, options.overwrite || (&run != &runs[0] && is_outdated(run)));
    for (Job& job : run.jobs) job.announce();
  }
  std::vector<std::string> names;
  for (std::size_t s = 0; s < options.sources.size(); ++s) {
    std::vector<Job*> jobs;
    for (Run& run : runs) jobs.push_back(&run.jobs[s]);
    scan_file(jobs, options.sources[s], options.selection, std::exchange(first_file, nullptr));
    for (const Job* job : jobs) names.push_back(job->name());
  }
  refuse_empty_runs(runs, options, log);
  return names;
}

}  // namespace composcan::engine
