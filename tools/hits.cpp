#include "tools/hits.h"

#include "io/output_file.h"
#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {

void add_hit_flags(Flags& flags, engine::HitsOptions& options) {
  flags.section("Lead variants");
  flags.add("--p", options.p, "Highest p_value of a variant in a clump").within(0, 1);
  flags.add("--permute", options.most_permuted, "How many of the best leads get a permutation p").within(0, 1e9);
  flags.add_seed(options.seed);
}

void add_hits(Flags& root) {
  struct Options {
    io::ResultsSource results;
    engine::HitsOptions hits;
    std::filesystem::path out = "-";
  };
  const auto options = std::make_shared<Options>();
  Flags flags = root.command("hits", "Clump the top variants, confirm them by permutation, and say what they move",
                             "composcan hits scan --p 1e-6 --out hits.tsv");
  add_results_flags(flags, options->results, "The run's directory");
  flags.add("--out", options->out, "The table").output();
  flags.add("--column", options->hits.column, "The column of p-values to clump by");
  add_hit_flags(flags, options->hits);
  flags.on_run([options](Log& log) {
    const io::FinishedRun run = io::check_run(options->results, log);
    const engine::ReopenedRun inputs(run);
    const auto results = io::results_of(run);
    const auto hits = engine::find_hits(engine::top_rows(*results, options->hits.column, options->hits.p), *results,
                                        inputs, options->hits);
    io::write_file(options->out, engine::hits_table(hits, *results));
    log.note("{} lead variants with p <= {}", hits.size(), options->hits.p);
  });
}

}  // namespace composcan::tools
