#include "engine/workflow/study_plan.h"

#include <algorithm>

#include "engine/after_scan/hit_tables.h"
#include "engine/after_scan/merge.h"
#include "engine/figure_file.h"
#include "io/chromosome.h"
#include "io/input_file.h"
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

// A table that the study no longer makes must not pass for a current one. It is ours if it has our header.
void update_table(const fs::path& path, const std::string& table, bool current) {
  if (current) return io::write_file(path, table);
  if (fs::exists(path) && io::read_whole_file(path).starts_with(table.substr(0, table.find('\n') + 1)))
    fs::remove(path);
}

}  // namespace

StudyPlan::StudyPlan(ScanOptions scan, ReportOptions report, const fs::path& page)
    : scan_(std::move(scan)), report_(std::move(report)), page_(page.empty() ? scan_.out / "report.html" : page) {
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

// A job may have found nothing to test, so the jobs count here, and not their rows. Runs of format 1 had jobs for the
// autosomes alone.
void StudyPlan::refuse_unscanned_chromosomes() const {
  const io::RunDirectory directory(scan_.out);
  const std::vector<io::JobRecord> jobs = directory.jobs();
  if (directory.run().format_version == 1) return;
  if (std::ranges::any_of(jobs, [](const io::JobRecord& job) { return job.regions.empty(); })) return;
  std::vector<std::string> missing = chromosomes();
  for (const io::JobRecord& job : jobs) {
    for (const io::Region& region : job.regions) std::erase(missing, region.chromosome);
  }
  if (missing.empty()) return;
  throw Error("{}: no job has scanned the chromosomes {}. Run each with --chr, or list the wanted ones under 'expect'.",
              scan_.out.string(), io::abbreviate_chromosomes(missing));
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
  return options;
}

std::optional<ScanOptions> StudyPlan::of_survival(ScanOptions job) const {
  if (report_.clinical.path.empty() || io::files_of(job.sources.front()).empty()) return std::nullopt;
  const ScanSettings& own = job.settings;
  job.settings = {.cohort = {.clinical = report_.clinical,
                             .covariates = own.cohort.covariates,
                             .lists = own.cohort.lists,
                             .ids = own.cohort.ids},
                  .filters = own.filters,
                  .condition = own.condition,
                  .genome_build = own.genome_build,
                  .karyotype = own.karyotype,
                  .kinship = own.kinship,
                  .kinship_file = own.kinship_file,
                  .pcs = own.pcs,
                  .beyond = scan_.out,
                  .cache = own.cache};
  job.out = scan_.out / "survival";
  job.replaces_others = true;
  return job;
}

std::vector<std::string> StudyPlan::scan_both(const ScanOptions& job, Log& log) const {
  std::vector<std::string> names = run_scan(job, log);
  if (const std::optional<ScanOptions> survival = of_survival(job))
    std::ranges::copy(run_scan(*survival, log), std::back_inserter(names));
  return names;
}

// A study of an earlier release has none, and the clinical table may have changed since the jobs ran.
fs::path StudyPlan::current_survival_scan(Log& log) const {
  const std::optional<ScanOptions> survival = of_survival(with_all_files());
  if (!survival) return {};
  std::string reason = "no job has made it with this clinical table. Run the study, or its jobs, again.";
  try {
    Log quiet;
    if (fs::exists(survival->out) && prepare_scan(*survival, quiet) == io::RunDirectory(survival->out).run().id) {
      io::ResultsSource results = report_.results;
      results.path = survival->out;
      static_cast<void>(io::check_run(results, quiet));
      return survival->out;
    }
  } catch (const Error& error) {
    reason = error.what();
  }
  log.note("the report has no scan of survival: {}", reason);
  return {};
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
    jobs = scan_both(with_all_files(), log);
  }
  const io::RunDirectory directory(scan_.out);
  for (const io::JobRecord& job : directory.jobs()) {
    if (std::ranges::count(jobs, job.name) > 0) continue;
    if (!scan_.overwrite) {
      throw Error(
          "{}: it holds a job that the study does not name ({}). Pass --overwrite to delete it, or use --finish to "
          "report on all that is there.",
          scan_.out.string(), job.flags());
    }
    directory.remove_job(job.name);
  }
  const io::RunDirectory survival(scan_.out / "survival");
  for (const io::JobRecord& job : report_.clinical.path.empty() ? std::vector<io::JobRecord>() : survival.jobs()) {
    if (std::ranges::count(jobs, job.name) == 0) survival.remove_job(job.name);
  }
  finish(log);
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
  return scan_both(job, log);
}

void StudyPlan::finish(Log& log) const {
  if (named_chromosomes().empty()) refuse_unscanned_chromosomes();
  const fs::path& out = scan_.out;
  merge_results({report_.results, out / "results.tsv.gz"}, log);
  ReportOptions report = report_;
  report.own_survival_scan = current_survival_scan(log);
  fs::remove_all(own_cache());
  const Findings findings(report, log);
  write_figure(out / "manhattan.png", findings.plots.manhattan());
  write_figure(out / "qq.png", findings.plots.qq());
  update_table(out / "hits.tsv", hits_table(findings.hits, *findings.results, findings.hazards.has_value()),
               findings.inputs.has_value());
  update_table(out / "credible_sets.tsv", credible_sets_table(findings.hits), findings.inputs.has_value());
  update_table(out / "effects.tsv", effects_table(findings.hits),
               findings.inputs && findings.inputs->setup().cohort().composition);
  for (std::size_t k = 0; const char* name : {"enrichment.tsv", "enrichment_clinical.tsv"}) {
    const bool made = k < findings.enrichments.size();
    update_table(out / name, enrichment_table(made ? findings.enrichments[k++] : Enrichments()), made);
  }
  update_table(out / "survival_cox.tsv", cox_table(findings.survival.value_or(CellTypeCox{})),
               findings.survival.has_value());
  for (const Enrichments& enrichments : findings.enrichments) log.note("{}", enrichment_verdict(enrichments));
  io::write_file(page_, report_page(findings));
  log.note("report: {}", page_.string());
}

}  // namespace composcan::engine
