#include "engine/simulation/simulate.h"

#include <memory>

#include "tools/commands.h"

namespace composcan::tools {

void add_simulate(Flags& root) {
  const auto options = std::make_shared<engine::SimulateOptions>();
  Flags flags = root.command("simulate", "Write a study with planted variants, to learn and benchmark on",
                             "composcan simulate --out study && composcan run study/study.toml");
  flags.add("--out", options->out, "The study's folder").output().required();
  flags.add("--samples", options->samples, "Number of people").within(8, 1e6);
  flags.add("--variants", options->variants, "Number of variants, on 22 chromosomes").within(1, 1e9);
  flags.add("--format", options->format, "File format of the genotypes").one_of({"vcf", "bgen", "bed"});
  flags
      .add("--signals", options->signals,
           "Planted variants: in turn a shift of a lineage, a change in spread and a shift of one type")
      .within(0, 100);
  flags.add("--rare-share", options->rare_share, "Share of variants that are rare").within(0, 1);
  flags.add("--missing-rate", options->missing_rate, "Share of calls that are missing").within(0, 1);
  flags.add("--related", options->related, "Share of people who have a twin or a sibling in the study").within(0, 1);
  flags.add_seed(options->seed);
  flags.on_run([options](Log& log) { engine::simulate_study(*options, log); });
}

}  // namespace composcan::tools
