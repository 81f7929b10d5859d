#include "tools/distance_flags.h"

#include "io/compositions/taxonomy.h"
#include "tools/file_arguments.h"

namespace composcan::tools {

Flag add_composition_flags(Flags& flags, engine::CompositionOptions& options) {
  flags.section("Composition");
  const Flag composition =
      flags.add("--composition", options.path, "Table of cell types: proportions, percentages or counts").input();
  flags.add("--cell-types", options.table.cell_types, "Columns to use as cell types (default: all that look like one)")
      .comma_separated()
      .needs("--composition");
  flags.add("--drop-columns", options.table.drop_columns, "Columns of the composition to leave out")
      .comma_separated()
      .needs("--composition");
  flags.add("--type-col", options.table.type_column, "For a table with a row for each cell: the column of cell types")
      .needs("--composition");
  flags.add("--sample-col", options.table.sample_column, "The composition's column of sample names")
      .needs("--composition");
  flags.add("--samples-in", options.table.samples_in, "Whether samples are rows or columns (default: detected)")
      .one_of({"rows", "columns"})
      .needs("--composition");
  flags.add_switch("--pool", options.pool, "Join the samples of one donor: add counts, or average shares")
      .needs("--composition");
  flags.add("--rank", options.table.rank, "Taxonomic rank to analyse (default: the lowest)")
      .one_of({io::kRanks.begin(), io::kRanks.end()})
      .needs("--composition");
  flags.add("--min-prevalence", options.min_prevalence, "Leave out types found in less than this share of the samples")
      .within(0, 1)
      .needs("--composition");
  flags.add("--min-cells", options.min_cells, "Leave out samples with fewer counted cells")
      .within(0, 1e15)
      .needs("--composition");
  flags
      .add("--pseudocount", options.pseudocount,
           "For log-ratios: added to proportions (1e-4), or put for a count of 0 (1)")
      .within(0, 1e6)
      .needs("--composition");
  flags.add("--cell-map", options.cell_map, "Two columns: a cell type, and the group or node that it joins")
      .input()
      .needs("--composition");
  flags.add("--tree", options.tree, "Lineage in Newick, or lm22 for CIBERSORT's 22 types")
      .input()
      .needs("--composition");
  return composition;
}

void add_id_flags(Flags& flags, engine::IdOptions& options, const std::string& whose_names) {
  flags.add("--id-map", options.map, "Two columns: the composition's names and " + whose_names).input();
  flags.add("--id-pattern", options.pattern, "Regular expression for the part of every name that is the donor's");
}

void DistanceFlags::declare(Flags& flags) {
  add_composition_flags(flags, options_.composition);
  flags.add("--metric", options_.metrics, kMetricHelp).comma_separated().needs("--composition");
  flags.add("--distance", files_, "Distance matrices in place of a composition, each FILE or NAME=FILE")
      .input()
      .excludes("--composition");
  flags.add("--distance-ids", options_.ids, "The samples of an unlabelled matrix").input().needs("--distance");
}

engine::DistanceOptions DistanceFlags::options() const {
  engine::DistanceOptions options = options_;
  for (const std::string& text : files_) {
    const auto [name, path] = split_named_file(text);
    const std::filesystem::path unzipped = path.extension() == ".gz" ? path.stem() : path;
    options.files.push_back({name.empty() ? unzipped.stem().string() : name, path});
  }
  return options;
}

}  // namespace composcan::tools
