#include <memory>

#include "engine/composition/build_tree.h"
#include "tools/commands.h"

namespace composcan::tools {

void add_tree(Flags& root) {
  const auto options = std::make_shared<engine::TreeOptions>();
  Flags flags = root.command(
      "tree", "Give a lineage its branch lengths, from purified samples' expression",
      "composcan tree --topology brain.nwk --expression purified.tsv --labels types.tsv --out lineage.nwk");
  flags.add("--topology", options->topology, "The lineage in Newick, or lm22").input().required();
  flags.add("--expression", options->expression, "Log expression of signature genes, samples in rows or in columns")
      .input()
      .required();
  flags
      .add("--labels", options->labels, "Two columns: sample and cell type (default: a column of the expression table)")
      .input();
  flags.add("--log2", options->take_logs, "Take log2(x + 1) of the expression first");
  flags.add("--out", options->out, "The tree with its lengths").output();
  flags.on_run([options](Log& log) { engine::build_tree(*options, log); });
}

}  // namespace composcan::tools
