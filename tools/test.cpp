#include "engine/association/association.h"
#include "engine/setup/setting_lists.h"
#include "tools/commands.h"

namespace composcan::tools {

void add_test(Flags& root) {
  const auto options = std::make_shared<engine::AssociationOptions>();

  Flags flags =
      root.command("test", "Test composition against a group or a number: CODAK, PERMANOVA or distance correlation",
                   "composcan test --composition counts.csv --samples samples.csv --predictor group --subject donor");
  flags.add("--out", options->out, "Output table; - is standard output").output();
  flags.add("Composition", engine::distance_settings(options->distances));

  flags.section("Design");
  flags.add("--samples", options->samples, "Table of samples").input().required();
  flags.add(engine::id_settings(options->ids, "this table's"));
  flags.add("--predictor", options->predictors, "Columns to test; several get Holm's adjustment")
      .comma_separated()
      .required();
  flags.add("--covar-name", options->covariate_names, "Columns to adjust for").comma_separated();
  flags.add("--categorical", options->categorical, "Numeric columns to treat as categories").comma_separated();
  flags.add("--strata", options->strata, "Permute within the groups of this column");
  flags.add("--subject", options->subject, "Column that names the person, if people gave several samples");

  flags.section("Test");
  flags.add("--method", options->method, "The test").one_of({"codak", "permanova", "dcor"});
  flags.add("--kernel", options->kernel, "CODAK's kernel").one_of({"gower", "laplace", "gaussian"});
  flags.add("--adjust", options->adjust, "How CODAK adjusts for covariates")
      .one_of({"freedman-lane", "kennedy-cade", "stratified"});
  flags
      .add("--permutations", options->permutations.count,
           "Number of permutations; if fewer are possible, all are tried")
      .within(1, 1e12);
  flags.add_seed(options->permutations.seed);
  flags.add("--follow-up", options->follow_up, "Rank the cell types, and write that table")
      .one_of({"leave-one-out", "weighted"});
  flags.add("--ranks", options->ranks, "Write the ranks here, and the test to --out").output().needs("--follow-up");
  flags.add("--plot", options->plot, "Plot of the ranks").picture().needs("--follow-up");
  flags.add("--ordination", options->ordination, "The samples' principal coordinates, coloured by the first predictor")
      .picture();
  flags.on_run([options](Log& log) { engine::test_association(*options, log); });
}

}  // namespace composcan::tools
