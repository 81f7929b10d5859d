#include "engine/composition/write_distances.h"
#include "tools/commands.h"
#include "tools/distance_flags.h"

namespace composcan::tools {

void add_distance(Flags& root) {
  struct Options {
    engine::CompositionOptions composition;
    engine::IdOptions ids;
    std::string metric;
    std::filesystem::path out = "-";
  };
  const auto options = std::make_shared<Options>();
  Flags flags = root.command("distance", "Write the distances between samples' compositions",
                             "composcan distance --composition cibersort.csv --tree lm22 --out unifrac.tsv");
  flags.add("--out", options->out, "The labelled square matrix").output();
  add_composition_flags(flags, options->composition).required();
  flags.add("--metric", options->metric, kMetricHelp);
  add_id_flags(flags, options->ids, "their donors'");
  flags.on_run([options](Log& log) {
    engine::write_distances(options->composition, options->ids, options->metric, options->out, log);
  });
}

}  // namespace composcan::tools
