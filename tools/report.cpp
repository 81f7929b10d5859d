#include "engine/setup/setting_lists.h"
#include "io/output_file.h"
#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {

void add_report_flags(Flags& flags, engine::ReportOptions& options) {
  add_enrichment_flags(flags, options.enrichment);
  add_hit_flags(flags, options.hits, options.clinical);
}

void add_report(Flags& root) {
  const auto options = std::make_shared<engine::ReportOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  Flags flags = root.command("report", "Write a run's findings as one page that works offline",
                             "composcan report scan --against survival.regenie.gz --out report.html");
  add_results_flags(flags, options->results, "A run's directory, or a file from merge or meta");
  flags.add("--out", *out, "The page").output().required();
  add_report_flags(flags, *options);
  flags.add(engine::id_settings(options->clinical.ids, "the clinical table's (default: the run's map)"));
  flags.on_run(
      [options, out](Log& log) { io::write_file(*out, engine::report_page(engine::Findings(*options, log))); });
}

}  // namespace composcan::tools
