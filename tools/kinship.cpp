#include "engine/figure_file.h"
#include "engine/kinship/relatives.h"
#include "engine/setup/setting_lists.h"
#include "support/error.h"
#include "tools/commands.h"
#include "tools/genotype_flags.h"

namespace composcan::tools {

void add_kinship(Flags& root) {
  struct Options {
    GenotypeFlags genotypes;
    engine::RelativesOptions relatives;
    std::filesystem::path pairs, out, plot;
  };
  const auto options = std::make_shared<Options>();
  Flags flags =
      root.command("kinship", "Find close relatives and duplicates, and principal components of ancestry",
                   "composcan kinship --bfile cohort --pairs pairs.tsv --pcs 10 --out pcs.tsv --plot pcs.pdf");
  options->genotypes.declare(flags);
  flags.add("Samples", engine::list_settings(options->relatives.lists));
  flags.section("Output");
  flags.add("--pairs", options->pairs, "The table of close pairs (default: standard output)").output();
  flags.add("--pcs", options->relatives.pcs, "How many principal components to write").within(1, 200);
  flags.add("--out", options->out, "Table of the principal components, which gwas takes as --covar")
      .output()
      .needs("--pcs");
  flags.add("--plot", options->plot, "The first two components").picture();
  flags.on_run([options](Log& log) {
    const int n_written = options->relatives.pcs;
    if (n_written > 0 && options->out.empty())
      throw Error("--pcs needs a file for the components. Name it with --out.");
    if (!options->plot.empty()) options->relatives.pcs = std::max(n_written, 2);
    options->relatives.sources = options->genotypes.sources();
    const engine::Relatives relatives = engine::find_relatives(options->relatives, log);
    if (!options->pairs.empty() || options->out != "-")
      io::write_file(options->pairs.empty() ? "-" : options->pairs, engine::pairs_table(relatives));
    if (n_written > 0) io::write_file(options->out, engine::components_table(relatives, n_written));
    if (!options->plot.empty()) engine::write_figure(options->plot, engine::components_figure(relatives));
  });
}

}  // namespace composcan::tools
