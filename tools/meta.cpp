#include "engine/meta/meta.h"

#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {

void add_meta(Flags& root) {
  const auto options = std::make_shared<engine::MetaOptions>();
  Flags flags = root.command("meta", "Combine the scans of several cohorts, from their results alone",
                             "composcan meta discovery_scan replication.tsv.gz --out meta.tsv.gz");
  flags.add("results", options->studies, "Runs made with --effects on different people, or their merged files")
      .input()
      .required();
  add_reading_flags(flags, options->reading);
  flags.add("--out", options->out, "The table; .gz is BGZF with a tabix index, .zst is quicker, - is standard output")
      .output()
      .required();
  flags.on_run([options](Log& log) { engine::meta_analyse(*options, log); });
}

}  // namespace composcan::tools
