#include "engine/figure_file.h"
#include "io/output_file.h"
#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {

Flag add_enrichment_flags(Flags& flags, engine::EnrichOptions& options) {
  flags.section("Enrichment");
  const Flag against = flags
                           .add("--against", options.against.path,
                                "Summary statistics of a second GWAS, or the directory of survival scan")
                           .input();
  flags.add("--disjoint", options.disjoint, "State that the two studies share no people");
  flags.add("--top", options.top, "How many of the scan's best variants to look up").within(1, 1e9);
  flags.add("--alpha", options.alpha, "A p-value below this counts as significant in the second study")
      .within(1e-12, 0.999);
  flags.add("--column", options.columns, "The scan's columns of p-values (default: all)").comma_separated();
  flags.add("--id-col", options.against.id_column, "The second study's column of IDs; alone, it matches by ID");
  flags.add("--chr-col", options.against.chromosome_column, "The second study's column of chromosomes");
  flags.add("--pos-col", options.against.position_column, "The second study's column of positions");
  flags.add("--p-col", options.against.p_column, "The second study's column of p-values; -log10 if its name has LOG10");
  return against;
}

void add_enrich(Flags& root) {
  struct Options {
    io::ResultsSource results;
    engine::EnrichOptions enrichment;
    std::filesystem::path out = "-";
    std::filesystem::path plot;
  };
  const auto options = std::make_shared<Options>();
  Flags flags = root.command("enrich", "Test whether a scan's top variants stand out in a second GWAS",
                             "composcan enrich scan --against survival.regenie.gz --plot enrichment.png");
  add_results_flags(flags, options->results, "A run's directory, or a merged file");
  flags.add("--out", options->out, "Output table; - is standard output").output();
  flags.add("--plot", options->plot, "Histograms of the top variants' p-values in the second study").picture();
  add_enrichment_flags(flags, options->enrichment).required();
  flags.on_run([options](Log& log) {
    const auto results = io::open_results(options->results, log);
    const engine::EnrichOptions& own = options->enrichment;
    engine::check_second_study(own.against);
    engine::EnrichmentTest test(*results, own);
    results->collect({test.collector()});
    const engine::Enrichments enrichments = test.against(own.against, own.disjoint, options->results, log);
    io::write_file(options->out, engine::enrichment_table(enrichments));
    engine::write_figure(options->plot, engine::enrichment_figure(enrichments.columns));
    log.note("{}", engine::enrichment_verdict(enrichments));
  });
}

}  // namespace composcan::tools
