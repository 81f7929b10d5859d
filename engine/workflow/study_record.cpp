#include "engine/workflow/study_record.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/setup/recorded_settings.h"
#include "io/chromosome.h"
#include "io/results/fingerprint.h"
#include "io/results/migration.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

using Regions = std::vector<io::Region>;

io::RunRecord record_of(const ScanSettings& settings) {
  io::RunRecord record;
  record_settings(settings, record);
  return record;
}

// The keys in which a study differs from a run. A file may have moved, so only its presence counts here.
struct Differences {
  StudyKeys stated;
  StudyKeys omitted;
};

Differences differences(const ScanSettings& settings, const StudyKeys& keys, const io::RunDirectory& directory) {
  const io::RunRecord own = record_of(validated(settings));
  io::RunRecord run = directory.run();
  run.settings.merge(record_of(recorded_settings(run, directory)).settings);  // the settings of later releases
  Differences found;
  const auto add = [&](const std::string& key) { (keys.contains(key) ? found.stated : found.omitted).insert(key); };
  for (const auto& [key, values] : own.settings) {
    if (values != run.settings[key]) add(key);
  }
  for (const io::Settings& inputs : {own.inputs, run.inputs}) {
    for (const auto& [key, paths] : inputs) {
      if (own.inputs.contains(key) != run.inputs.contains(key)) add(key);
    }
  }
  return found;
}

void name_files_of(const ScanSettings& settings, io::RunRecord& run) {
  for (const auto& [key, paths] : record_of(validated(settings)).inputs) run.inputs[key] = paths;
}

// The chromosomes on which the file has variants within `some` regions (none for all), but outside `others`.
std::vector<std::string> chromosomes_beyond(const io::GenotypeSource& source, Regions some, const Regions& others) {
  if (some.empty()) {
    for (const std::string& chromosome : io::chromosomes_in(source)) some.push_back({chromosome});
  }
  const Regions left = io::regions_without(some, others);
  return left.empty() ? std::vector<std::string>() : io::chromosomes_in(source, left);
}

// A job may have found nothing to test, so the jobs count here, and not their rows.
class GenotypeCheck {
 public:
  GenotypeCheck(const ScanOptions& study, const std::vector<std::string>& expected, const io::RunRecord& run)
      : study_(study), autosomes_alone_(io::earlier_rules(run).autosomes_alone), allowed_(study.selection.regions) {
    for (const std::string& chromosome : expected) {
      const std::size_t n_before = wanted_.size();
      std::ranges::copy_if(allowed_, std::back_inserter(wanted_),
                           [&](const io::Region& region) { return region.chromosome == chromosome; });
      if (wanted_.size() == n_before) wanted_.push_back({chromosome});
    }
    if (!allowed_.empty()) allowed_.insert(allowed_.end(), wanted_.begin(), wanted_.end());
    for (const io::GenotypeSource& source : study.sources) by_content_.emplace(io::content_as_in(run, source), source);
  }

  // The study's file with the contents that the job read.
  [[nodiscard]] const io::GenotypeSource& source_of(const io::JobRecord& job) const {
    const auto found = by_content_.find(io::content_part(job.fingerprint));
    if (found != by_content_.end()) return found->second;
    throw Error(
        "{}: the job with {} read genotypes that have changed since, or that the study does not name. Restore them, or "
        "run the study again.",
        study_.out.string(), job.flags());
  }

  void refuse_other_variants(const std::vector<io::JobRecord>& jobs) const {
    for (const io::JobRecord& job : jobs) {
      const io::GenotypeSource& source = source_of(job);
      if (allowed_.empty() || job.fingerprint.empty() || chromosomes_beyond(source, job.regions, allowed_).empty())
        continue;
      throw Error(
          "{}: the job with {} scanned more than the study's 'chr' or 'range'. Restore that key, or run the study with "
          "--overwrite.",
          study_.out.string(), job.flags());
    }
  }

  void refuse_unscanned_variants(const std::vector<io::JobRecord>& jobs) const {
    if (autosomes_alone_ && wanted_.empty()) return;
    std::vector<std::string> missing;
    for (const auto& [content, source] : by_content_) {
      Regions scanned;
      bool whole = content.empty();  // a pipe cannot be read again
      for (const io::JobRecord& job : jobs) {
        if (io::content_part(job.fingerprint) != content) continue;
        whole = whole || job.regions.empty();
        scanned.insert(scanned.end(), job.regions.begin(), job.regions.end());
      }
      if (!whole) std::ranges::copy(chromosomes_beyond(source, wanted_, scanned), std::back_inserter(missing));
    }
    if (missing.empty()) return;
    io::sort_chromosomes(missing);
    throw Error(
        "{}: no job has scanned the chromosomes {}. Run the study, or each of them with --chr, or list the wanted ones "
        "under 'expect'.",
        study_.out.string(), io::abbreviate_chromosomes(missing));
  }

 private:
  const ScanOptions& study_;
  bool autosomes_alone_;
  Regions wanted_;   // none for all
  Regions allowed_;  // none for all
  std::map<std::string, io::GenotypeSource> by_content_;
};

}  // namespace

ScanSettings with_recorded_values(const ScanSettings& stated, const StudyKeys& keys, const std::filesystem::path& out,
                                  Log& log) {
  const io::RunDirectory directory(out);
  if (directory.jobs().empty()) return stated;
  const Differences found = differences(stated, keys, directory);
  if (found.omitted.empty() || !found.stated.empty()) return stated;
  log.note("{}: the study file omits {}, so the run's values stand; --overwrite scans with the defaults", out.string(),
           fmt::join(found.omitted, ", "));
  io::RunRecord run = directory.run();
  name_files_of(stated, run);
  ScanSettings settings = recorded_settings(run, directory);
  settings.on_all_pairs = !run.settings["no-screen"].empty();
  settings.cache = stated.cache;
  return settings;
}

io::FinishedRun finished_scan(const ScanOptions& study, const StudyKeys& keys, io::ResultsSource results, Log& log) {
  const io::RunDirectory directory(results.path = study.out);
  const std::vector<io::JobRecord> jobs = directory.jobs();
  if (const StudyKeys changed = jobs.empty() ? StudyKeys() : differences(study.settings, keys, directory).stated;
      !changed.empty()) {
    throw Error(
        "{}: it was scanned with another {} than the study has now (run.json has the values). Restore that, or run the "
        "study with --overwrite.",
        study.out.string(), fmt::join(changed, " and "));
  }
  const GenotypeCheck genotypes(study, results.expect, jobs.empty() ? io::RunRecord() : directory.run());
  genotypes.refuse_other_variants(jobs);
  genotypes.refuse_unscanned_variants(jobs);

  io::FinishedRun run = io::check_run(results, log);
  name_files_of(study.settings, run.run);
  for (io::JobRecord& job : run.jobs) {
    const io::GenotypeSource& source = genotypes.source_of(job);
    job.source.path = source.path;
    job.source.sample_file = source.sample_file;
  }
  if (!run.run.kinship.panel.empty() && keys.contains("kinship-from")) run.run.kinship.panel = study.kinship_sources;
  return run;
}

}  // namespace composcan::engine
