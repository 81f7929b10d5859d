#include "engine/setup/reopened_run.h"

#include <exception>
#include <map>
#include <set>

#include "engine/genotypes/variant_lookup.h"
#include "engine/setup/recorded_settings.h"
#include "io/results/fingerprint.h"
#include "io/results/migration.h"
#include "support/error.h"
#include "support/progress.h"

namespace composcan::engine {

bool inputs_are_at_hand(const io::RunDirectory& directory) {
  const auto is_at_hand = [](const std::filesystem::path& file) {
    return file == kBuiltInTree || (std::filesystem::exists(file) && !io::is_pipe(file));
  };
  const auto has_all = [&](const io::RunDirectory& run) {
    return std::ranges::count(run.jobs(), "", &io::JobRecord::fingerprint) == 0 &&
           std::ranges::all_of(run.inputs(), is_at_hand);
  };
  const std::filesystem::path beyond = recorded_settings(directory.run(), directory).beyond;
  return has_all(directory) && (beyond.empty() || has_all(io::RunDirectory(beyond)));
}

ReopenedRun::ReopenedRun(const io::FinishedRun& run, const std::filesystem::path& cache) {
  find_sources(run);
  set_up(run.directory, run.run, cache);
}

ReopenedRun::ReopenedRun(const io::RunDirectory& directory, const std::filesystem::path& cache) {
  for (const io::JobRecord& job : directory.jobs()) {
    const io::GenotypeSource source = directory.locate(job.source);
    if (!job.fingerprint.empty() && std::ranges::count(sources_, source.path, &io::GenotypeSource::path) == 0)
      sources_.push_back(source);
  }
  set_up(directory, directory.run(), cache);
}

// The cohort came from the file that was given first, which the run does not record. So each list of samples is tried.
void ReopenedRun::set_up(const io::RunDirectory& directory, const io::RunRecord& run,
                         const std::filesystem::path& cache) {
  ScanSettings settings = recorded_settings(run, directory);
  settings.cache = cache;
  std::vector<io::GenotypeSource> panel = run.kinship.panel;
  for (io::GenotypeSource& source : panel) source = directory.locate(source);
  std::set<std::vector<io::SampleId>> tried;
  std::exception_ptr failure;
  for (const io::GenotypeSource& first : sources_) {
    const auto [samples, is_new] = tried.insert(io::open_genotypes(first)->samples());
    if (!is_new) continue;
    try {
      scan_.emplace(settings, ScanInputs{*samples, first.path.string(), sources_, panel, &run.kinship}, quiet_);
      if (scan_->identity(run) == run.id) return;
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  throw Error(
      "{}: the samples, tables or files for kinship that it was scanned with have changed since (run.json lists "
      "them). Restore them, or scan again with --overwrite.",
      directory.path().string());
}

void ReopenedRun::visit(const std::vector<io::Region>& regions, const std::function<bool(const io::Variant&)>& wants,
                        const Take& take) const {
  Progress progress("reading genotypes");
  for (const io::GenotypeSource& source : sources_) {
    const auto passes = [&](const io::Variant& variant) {
      return wants(variant) && !scan_->variants().before_decoding(variant);
    };
    const auto prepare = [&](const io::Variant& variant, const io::Calls& calls) -> InOrder {
      progress.advance(1, std::nan(""));
      const FilteredVariant prepared = scan_->variants().prepare(source, variant, calls);
      return prepared.skip ? InOrder() : take(variant, prepared, calls.dosages);
    };
    visit_variants(source, scan_->cohort().samples, regions, {passes, prepare});
  }
}

void ReopenedRun::find_sources(const io::FinishedRun& run) {
  const std::string name = run.directory.path().string();
  std::map<std::filesystem::path, std::string> contents;
  for (io::JobRecord job : run.jobs) {
    if (job.run_id != run.run.id) continue;
    if (job.fingerprint.empty()) {
      throw Error(
          "{}: its genotypes came from a pipe, and cannot be read again. Scan a file, or the regions of interest.",
          name);
    }
    job.source = run.directory.locate(job.source);
    std::string& content = contents[job.source.path];
    if (content.empty()) {
      content = io::content_as_in(run.run, job.source);
      sources_.push_back(job.source);
    }
    if (content != io::content_part(job.fingerprint)) {
      throw Error("{}: it has changed since the scan in {}. Rerun the job with {}.", job.source.path.string(), name,
                  job.flags());
    }
  }
}

}  // namespace composcan::engine
