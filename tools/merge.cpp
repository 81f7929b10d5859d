#include "engine/rows/merge.h"

#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {

void add_merge(Flags& root) {
  const auto options = std::make_shared<engine::MergeOptions>();
  Flags flags = root.command("merge", "Check a run's shards and write them as one sorted table",
                             "composcan merge scan --expect 1-22 --out results.tsv.gz");
  add_results_flags(flags, options->results, "The run's directory");
  flags.add("--out", options->out, "The table; .gz is BGZF with a tabix index, - is standard output")
      .output()
      .required();
  flags.add("--gwas-ssf", options->gwas_ssf_type,
            "Write this cell type's or lineage's effects in the GWAS Catalog's format; for a scan of survival, name "
            "the outcome");
  flags.on_run([options](Log& log) { engine::merge_results(*options, log); });
}

}  // namespace composcan::tools
