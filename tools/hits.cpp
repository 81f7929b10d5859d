#include "engine/loci/hit_tables.h"
#include "engine/setup/setting_lists.h"
#include "io/output_file.h"
#include "support/error.h"
#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {
namespace {

struct Options {
  io::ResultsSource results;
  engine::HitsOptions hits;
  engine::ClinicalOptions clinical;
  std::filesystem::path out = "-";
  std::filesystem::path effects;
  std::filesystem::path credible;
};

void write_hits(Options options, Log& log) {
  const io::FinishedRun finished = io::check_run(options.results, log);
  const engine::ReopenedRun run(finished);
  options.hits.effects = !options.effects.empty();
  if (options.hits.effects && !run.scan().cohort().composition)
    throw Error("--effects needs cell types, and this run had no composition. Scan with --composition.");
  const auto results = io::results_of(finished);
  const io::Genes genes(options.hits.genes, results->karyotype(), run.scan().settings().genome_build);
  if (!options.clinical.path.empty() && run.scan().cohort().phenotypes.survival)
    throw Error("A scan of survival has its own hazard ratios. Leave out --clinical.");
  std::optional<engine::LeadHazards> hazards;
  if (!options.clinical.path.empty()) hazards.emplace(options.clinical, run.scan(), log);
  engine::PValueTrack scan(*results, options.hits.column);
  engine::TopRows top(*results, options.hits.column, options.hits.p);
  results->collect({scan.collector(), top.collector()});
  scan.finish(genes, log);
  const auto hits =
      engine::find_hits(std::move(top).best_first(), {*results, scan, run, genes, hazards}, options.hits, log);
  io::write_file(options.out, engine::hits_table(hits, *results, hazards.has_value()));
  if (!options.effects.empty()) io::write_file(options.effects, engine::effects_table(hits));
  if (!options.credible.empty()) io::write_file(options.credible, engine::credible_sets_table(hits));
}

}  // namespace

void add_locus_flags(Flags& flags, engine::HitsOptions& options) {
  flags.section("Lead variants");
  flags.add("--p", options.p, "Largest p-value of a lead variant").within(0, 1);
  flags.add("--clump-r2", options.clumps.r2, "Smallest r² with a lead for a variant to join its clump").within(0, 1);
  flags.add("--clump-kb", options.clumps.kb, "Largest distance from a lead, in kb, for a variant to join its clump")
      .within(0, 1e6);
  add_genes_flag(flags, options.genes);
}

void add_hit_flags(Flags& flags, engine::HitsOptions& options, engine::ClinicalOptions& clinical) {
  add_locus_flags(flags, options);
  flags
      .add("--permute", options.most_permuted,
           "Give this many leads a precise permutation p (default: what a few seconds allow)")
      .within(0, 1e9);
  flags.add_seed(options.seed);
  flags.add("Survival", engine::outcome_settings(clinical));
  flags.add("--clinical-covar-name", clinical.covariate_names, "Clinical columns to adjust survival for")
      .comma_separated();
}

void add_hits(Flags& root) {
  const auto options = std::make_shared<Options>();
  Flags flags = root.command("hits", "List the loci and their independent signals, with effects and credible sets",
                             "composcan hits scan --genes gencode.gtf.gz --out hits.tsv --effects effects.tsv");
  add_results_flags(flags, options->results, "The run's directory");
  flags.add("--out", options->out, "Table of lead variants").output();
  flags.add("--effects", options->effects, "Table of each signal's fold change on each cell type and lineage").output();
  flags.add("--credible", options->credible, "Table of each signal's 95% credible set").output();
  flags.add("--column", options->hits.column, "The column of p-values that chooses the leads");
  add_hit_flags(flags, options->hits, options->clinical);
  flags.add(engine::id_settings(options->clinical.ids, "the clinical table's (default: the run's map)"));
  flags.on_run([options](Log& log) { write_hits(*options, log); });
}

}  // namespace composcan::tools
