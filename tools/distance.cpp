#include "engine/composition/write_distances.h"
#include "engine/setup/setting_lists.h"
#include "tools/commands.h"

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
  flags.add("Composition", engine::composition_settings(options->composition)).required();
  flags.add("--metric", options->metric, engine::kMetricHelp);
  flags.add(engine::id_settings(options->ids, "their donors'"));
  flags.on_run([options](Log& log) {
    engine::write_distances(options->composition, options->ids, options->metric, options->out, log);
  });
}

}  // namespace composcan::tools
