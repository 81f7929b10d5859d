#include "engine/loci/locus_view.h"
#include "support/error.h"
#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {

void add_locus(Flags& root) {
  const auto options = std::make_shared<engine::LocusOptions>();
  Flags flags = root.command("locus", "Draw one locus: LD, genes, the credible set and the cell types that move",
                             "composcan locus scan --variant rs123 --genes gencode.gtf.gz --out locus.pdf");
  add_results_flags(flags, options->results, "The run's directory");
  flags.add("--variant", options->variant, "The lead variant, by its ID or as chromosome:position").required();
  flags.add("--out", options->picture, "The figure").picture();
  flags.add("--table", options->table, "Table of every variant's effect on one lineage, for coloc and SuSiE").output();
  flags.add("--lineage", options->lineage, "That cell type or lineage (default: the lead's best)").needs("--table");
  flags.add("--column", options->hits.column, "The column of p-values to draw");
  add_locus_flags(flags, options->hits);
  flags.on_run([options](Log& log) {
    if (options->picture.empty() && options->table.empty())
      throw Error("There is nothing to write. Give --out PICTURE, --table FILE or both.");
    engine::show_locus(*options, log);
  });
}

}  // namespace composcan::tools
