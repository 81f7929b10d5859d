#include <fmt/format.h>

#include "engine/workflow/study_plan.h"
#include "io/output_file.h"
#include "support/error.h"
#include "support/parallel.h"
#include "tools/commands.h"
#include "tools/gwas.h"
#include "tools/results_flags.h"

namespace composcan::tools {
namespace {

struct RunOptions {
  std::filesystem::path study;
  std::string chromosome;
  bool prepare = false;
  bool finish = false;
  bool overwrite = false;
  std::string print;
};

engine::StudyPlan read_plan(const RunOptions& options, bool threads_given, Log& log) {
  GwasFlags gwas;
  engine::ReportOptions report;
  std::filesystem::path page;
  int threads = 0;
  const engine::StudyKeys keys = read_flags_from_file(options.study, [&](Flags& flags) {
    gwas.declare(flags);
    add_report_flags(flags, report);
    flags.add("--expect", report.results.expect, "").comma_separated();
    flags.add("--report", page, "").output();
    flags.add("--threads", threads, "").within(1, kMostThreads);
  });
  if (!gwas.shard.empty())
    throw Error("{}: 'shard' is one job's, not a study's. Remove it, or use composcan gwas.", options.study.string());
  if (threads > 0 && !threads_given) set_thread_count(std::min(threads, thread_count()));
  gwas.overwrite = gwas.overwrite || options.overwrite;
  return {gwas.options(), report, page, keys, log};
}

}  // namespace

void add_run(Flags& root) {
  const auto options = std::make_shared<RunOptions>();
  Flags flags = root.command("run", "Run a whole study from its file: scan, merge, lead variants, plots and report",
                             "composcan run study.toml");
  flags.add("study", options->study, "TOML whose keys are the flags of gwas and report; its paths are relative to it")
      .input()
      .required();
  flags.add("--overwrite", options->overwrite, "Scan afresh, replacing a run with other settings");
  flags.section("On a cluster");
  flags.add("--prepare", options->prepare, "Only check for relatives, once for all the jobs that follow");
  flags.add("--chr", options->chromosome, "Only scan this chromosome").excludes("--prepare");
  flags.add("--finish", options->finish, "Only merge the jobs' results and write the report")
      .excludes("--chr")
      .excludes("--prepare");
  flags.add("--print", options->print, "Print the study's chromosomes or the report's path, for a script")
      .one_of({"chromosomes", "report"});
  flags.on_run([options, flags](Log& log) {
    const engine::StudyPlan plan = read_plan(*options, flags.given("--threads"), log);
    if (options->print == "report") return io::write_file("-", plan.page().string() + '\n');
    if (options->print == "chromosomes")
      return io::write_file("-", fmt::format("{}\n", fmt::join(plan.chromosomes(), "\n")));
    if (options->prepare) return plan.prepare(log);
    if (!options->chromosome.empty()) return void(plan.scan_chromosome(options->chromosome, log));
    options->finish ? plan.finish(log) : plan.run(log);
  });
}

}  // namespace composcan::tools
