#include "engine/workflow/study_plan.h"

#include <algorithm>

#include <dirent.h>
#include <sys/file.h>

#include "engine/figure_file.h"
#include "engine/loci/hit_tables.h"
#include "engine/rows/merge.h"
#include "engine/setup/setting_lists.h"
#include "io/chromosome.h"
#include "io/handle.h"
#include "io/input_file.h"
#include "io/results/migration.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPlaceholder = "{chr}";

fs::path with_chromosome(const fs::path& pattern, const std::string& chromosome) {
  std::string path = pattern;
  for (std::size_t at = 0; (at = path.find(kPlaceholder, at)) != std::string::npos; at += chromosome.size())
    path.replace(at, kPlaceholder.size(), chromosome);
  return path;
}

ScanSettings survival_settings(ScanSettings settings, const ClinicalOptions& clinical, const fs::path& main_run) {
  settings = without_composition(std::move(settings));
  settings.cohort.clinical = clinical;
  settings.beyond = main_run;
  return settings;
}

// Every table that a study can have, without a text where this one does not.
std::map<std::string, std::optional<std::string>> tables_of(const Findings& findings) {
  std::map<std::string, std::optional<std::string>> tables;
  for (const std::string_view name : io::kStudyResults) {
    if (name.ends_with(".tsv")) tables[std::string(name)];
  }
  if (findings.inputs) {
    tables["hits.tsv"] = hits_table(findings.hits, *findings.results, findings.hazards.has_value());
    tables["credible_sets.tsv"] = credible_sets_table(findings.hits);
    if (findings.inputs->scan().cohort().composition) tables["effects.tsv"] = effects_table(findings.hits);
  }
  for (const auto& [kind, enrichments] : findings.enrichments)
    tables[kind == EnrichedIn::second_study ? "enrichment.tsv" : "enrichment_clinical.tsv"] =
        enrichment_table(enrichments);
  if (findings.survival) tables["survival_cox.tsv"] = cox_table(*findings.survival);
  return tables;
}

}  // namespace

StudyPlan::StudyPlan(ScanOptions scan, ReportOptions report, const fs::path& page, StudyKeys keys, Log& log)
    : scan_(std::move(scan)),
      report_(std::move(report)),
      page_(page.empty() ? scan_.out / "report.html" : page),
      keys_(std::move(keys)) {
  take_recorded_values(log);
  report_.results.path = scan_.out;
  report_.results.expect = named_chromosomes();
  report_.results.ranges_are_meant = true;
  scan_.page = page_;
  // A misspelt name should not wait for the end of the scan to be found.
  for (const fs::path& later : {report_.enrichment.against.path, report_.clinical.path, report_.hits.genes}) {
    if (later.empty() || fs::is_directory(later)) continue;
    static_cast<void>(io::InputFile(later));
    for (const char* name : io::kStudyResults) {
      if (std::error_code absent; !fs::equivalent(later, scan_.out / name, absent)) continue;
      throw Error("{}: this input has the name of one of the study's results. Move it, or choose another 'out'.",
                  later.string());
    }
  }
}

void StudyPlan::take_recorded_values(Log& log) {
  keys_.insert({"beyond", "beyond-id"});  // of the scan of survival
  const bool resumes = !scan_.overwrite && !io::RunDirectory(scan_.out).jobs().empty();
  if (resumes) scan_.settings = with_recorded_values(scan_.settings, keys_, scan_.out, log);
  for (auto* sources : {&scan_.sources, &scan_.kinship_sources}) {
    for (io::GenotypeSource& source : *sources) source.karyotype = scan_.settings.karyotype;
  }
  survival_ = survival_settings(scan_.settings, report_.clinical, scan_.out);
  if (!resumes || report_.clinical.path.empty()) return;
  survival_ = with_recorded_values(survival_, keys_, scan_.out / kSurvivalFolder, log);
  report_.clinical = survival_.cohort.clinical;
}

// A wrong column should not wait for the end of the scan either.
void StudyPlan::check_later_columns() const {
  if (!report_.enrichment.against.path.empty()) check_second_study(report_.enrichment.against);
  if (report_.clinical.path.empty()) return;
  const ClinicalTable clinical(report_.clinical);
  for (const std::string& name : {report_.clinical.time, report_.clinical.status_column(), report_.clinical.entry}) {
    if (!name.empty()) static_cast<void>(clinical.table().column(name));
  }
}

std::vector<std::string> StudyPlan::named_chromosomes() const {
  std::vector<std::string> names = report_.results.expect;
  if (names.empty())
    std::ranges::transform(scan_.selection.regions, std::back_inserter(names), &io::Region::chromosome);
  const io::Karyotype& karyotype = scan_.settings.karyotype;
  if (names.empty() && has_file_per_chromosome()) names = {fmt::format("1-{}", karyotype.n_autosomes())};
  return karyotype.expand(names);
}

std::vector<std::string> StudyPlan::chromosomes() const {
  std::vector<std::string> names = named_chromosomes();
  if (!names.empty()) return names;
  for (const io::GenotypeSource& source : scan_.sources)
    std::ranges::copy(io::chromosomes_in(source), std::back_inserter(names));
  io::sort_chromosomes(names);
  scan_.settings.karyotype.refuse_other_species(names, scan_.sources.front().path);
  return names;
}

bool StudyPlan::has_file_per_chromosome() const {
  return std::ranges::all_of(scan_.sources, [](const io::GenotypeSource& source) {
    return source.path.string().find(kPlaceholder) != std::string::npos;
  });
}

std::vector<io::GenotypeSource> StudyPlan::sources_for(const std::vector<std::string>& chromosomes) const {
  if (!has_file_per_chromosome()) return scan_.sources;
  std::vector<io::GenotypeSource> sources;
  for (const std::string& chromosome : chromosomes) {
    for (const io::GenotypeSource& pattern : scan_.sources) {
      const auto named = [&](const std::string& name) {
        return io::GenotypeSource{pattern.format, with_chromosome(pattern.path, name),
                                  with_chromosome(pattern.sample_file, name), pattern.ref_last, pattern.karyotype};
      };
      const bool called_x =
          chromosome == pattern.karyotype.x() &&
          std::ranges::any_of(io::files_of(named("X")), [](const fs::path& file) { return fs::exists(file); });
      sources.push_back(named(called_x ? "X" : chromosome));
    }
  }
  return sources;
}

// Where a study without a cache keeps its panel, from the first job of a cluster to the last.
fs::path StudyPlan::own_cache() const {
  const fs::path out = (fs::absolute(scan_.out).lexically_normal() / "").parent_path();
  return out.parent_path() / ("." + out.filename().string() + ".composcan-cache");
}

ScanOptions StudyPlan::with_all_files() const {
  ScanOptions options = scan_;
  options.sources = options.condition_sources = sources_for(named_chromosomes());
  if (options.kinship_sources.empty()) options.kinship_sources = options.sources;
  if (options.settings.cache.empty() && fs::exists(own_cache())) options.settings.cache = own_cache();
  if (report_.clinical.path.empty() || io::files_of(options.sources.front()).empty()) return options;
  options.survival.emplace(survival_).cache = options.settings.cache;
  return options;
}

void StudyPlan::prepare(Log& log) const {
  check_later_columns();
  if (scan_.settings.cache.empty() && fs::create_directories(own_cache()))
    fs::permissions(own_cache(), fs::perms::owner_all);
  prepare_scan(with_all_files(), log);
}

void StudyPlan::run(Log& log) const {
  check_later_columns();
  const auto is_chromosome_job = [&](const io::JobRecord& job) {
    return job.regions.size() == 1 && scan_.selection.regions.size() != 1;
  };
  const bool by_chromosome =
      !scan_.overwrite && std::ranges::any_of(io::RunDirectory(scan_.out).jobs(), is_chromosome_job);
  std::vector<std::string> jobs;
  if (by_chromosome && !has_file_per_chromosome()) {  // a cluster began it, and other jobs would overlap those
    prepare(log);
    for (const std::string& chromosome : chromosomes())
      std::ranges::copy(scan_chromosome(chromosome, log), std::back_inserter(jobs));
  } else {
    jobs = run_scan(with_all_files(), log);
  }
  remove_other_jobs(scan_.out, jobs);
  if (!report_.clinical.path.empty()) remove_other_jobs(scan_.out / kSurvivalFolder, jobs);
  finish(log);
}

void StudyPlan::remove_other_jobs(const fs::path& out, const std::vector<std::string>& jobs) const {
  const io::RunDirectory directory(out);
  for (const io::JobRecord& job : directory.jobs()) {
    if (std::ranges::count(jobs, job.name) > 0) continue;
    if (!scan_.overwrite) {
      throw Error(
          "{}: it holds a job that the study does not name ({}). Pass --overwrite to delete it, or use composcan "
          "report on all that is there.",
          out.string(), job.flags());
    }
    directory.remove_job(job.name);
  }
}

std::vector<std::string> StudyPlan::scan_chromosome(const std::string& chromosome, Log& log) const {
  const std::string name(scan_.settings.karyotype.standard(chromosome));
  const std::vector<std::string> named = named_chromosomes();
  if (!named.empty() && std::ranges::count(named, name) == 0) {
    throw Error("--chr {} is not among the study's chromosomes, {}. List it under 'expect' in the study file.",
                io::in_quotes(chromosome), io::abbreviate_chromosomes(named));
  }
  ScanOptions job = with_all_files();
  job.sources = sources_for({name});
  job.may_be_empty = named.empty();
  if (!has_file_per_chromosome()) {
    std::erase_if(job.selection.regions, [&](const io::Region& region) { return region.chromosome != name; });
    if (job.selection.regions.empty()) job.selection.regions = {{name}};
  }
  return run_scan(job, log);
}

ReportOptions StudyPlan::finished_parts(Log& log) const {
  Log quiet;
  const ScanOptions study = with_all_files();
  ReportOptions report = report_;
  report.cache = study.settings.cache;
  report.study_run = finished_scan(study, keys_, report_.results, quiet);
  if (!study.survival) return report;
  ScanOptions survival = study;
  survival.settings = *study.survival;
  survival.out /= kSurvivalFolder;
  if (const io::RunRecord& run = report.study_run->run;
      io::earlier_rules(run).may_lack_survival_scan && !fs::exists(survival.out)) {
    log.note("the report has no scan of survival, as the run of composcan {} has none", run.program_version);
    return report;
  }
  io::FinishedRun part = finished_scan(survival, keys_, report_.results, quiet);
  part.run.inputs.erase("beyond");  // the findings check that run's tables
  const ReopenedRun with_unchanged_tables(part, report.cache);
  report.own_survival_scan = survival.out;
  return report;
}

// Nothing is written until everything is checked and computed.
void StudyPlan::finish(Log& log) const {
  const fs::path& out = scan_.out;
  // A requeued job waits for its earlier attempt, which would delete the cache beneath it.
  const io::Handle<DIR, closedir> lock(opendir(out.c_str()));
  if (lock) flock(dirfd(lock.get()), LOCK_EX);
  const Findings findings(finished_parts(log), log);
  const std::string page = report_page(findings);
  const auto tables = tables_of(findings);

  merge_results({report_.results, out / "results.tsv.gz"}, log);
  write_figure(out / "manhattan.png", findings.plots->manhattan());
  write_figure(out / "qq.png", findings.plots->qq());
  for (const auto& [name, text] : tables)
    text ? io::write_file(out / name, *text) : io::RunDirectory(out).set_aside(out / name);
  for (const auto& [kind, enrichments] : findings.enrichments) log.note("{}", enrichment_verdict(enrichments));
  io::write_file(page_, page);
  // On a file system without locks, another job may be deleting it too.
  if (std::error_code error;
      fs::remove_all(own_cache(), error) > 0 && error && error != std::errc::no_such_file_or_directory)
    throw Error("{}: cannot delete it ({}). It holds genotypes, so delete it yourself.", own_cache().string(),
                error.message());
  log.note("report: {}", page_.string());
}

}  // namespace composcan::engine
