#include "engine/figure_file.h"
#include "engine/setup/setting_lists.h"
#include "engine/survival/cox.h"
#include "engine/survival/curves.h"
#include "engine/survival/landmark.h"
#include "engine/survival/predict.h"
#include "tools/commands.h"
#include "tools/gwas.h"

namespace composcan::tools {
namespace {

constexpr const char* kInputs = " --composition cibersort.csv --clinical clinical.csv ";

std::shared_ptr<engine::SurvivalOptions> add_shared_flags(Flags& flags, const std::string& plot, bool fits_cox = true) {
  auto options = std::make_shared<engine::SurvivalOptions>();
  flags.add("--out", options->out, "Output table; - is standard output").output();
  flags.add("--plot", options->plot, plot).picture();
  flags.add("Composition", engine::composition_settings(options->composition)).required();
  flags.add("--reference-type", options->reference_type,
            "Denominator of the log-ratios (default: the type with the fewest zeros)");
  flags.add("Survival", engine::outcome_settings(options->clinical, fits_cox)).required();
  flags.add("--covar-name", options->clinical.covariate_names, "Columns to adjust for").comma_separated();
  flags.add("--categorical", options->clinical.categorical, "Numeric columns to treat as categories").comma_separated();
  flags.add(engine::id_settings(options->clinical.ids, "this table's"));
  flags.section("Models");
  return options;
}

void add_scan(Flags& survival) {
  const auto scan = std::make_shared<GwasFlags>();
  Flags flags = survival.command("scan", "Test every variant against survival, in a Cox model",
                                 "composcan survival scan --bgen imputed.bgen --clinical clinical.csv --covar pcs.tsv "
                                 "--covar-name age,PC1,PC2 --out survival");
  scan->declare(flags, true);
  flags.on_run([scan](Log& log) { engine::run_scan(scan->options(), log); });
}

void add_cox(Flags& survival) {
  Flags flags =
      survival.command("cox", "Cox regression on each cell type's log-ratio",
                       std::string("composcan survival cox") + kInputs + "--covar-name age,sex --plot forest.pdf");
  const auto shared = add_shared_flags(flags, "The forest plot of hazard ratios");
  const auto curves = std::make_shared<std::filesystem::path>();
  const auto curves_by = std::make_shared<std::string>();
  flags.add("--curves", *curves, "Kaplan-Meier curves with numbers at risk").picture();
  flags
      .add("--curves-by", *curves_by,
           "A cell type or clinical column to group them by (default: the type with the smallest p)")
      .needs("--curves");
  flags.on_run([shared, curves, curves_by](Log& log) {
    const engine::ClinicalCohort cohort(shared->composition, shared->clinical, log);
    const engine::CellTypeCox cox = engine::cell_type_cox(cohort, shared->reference_type, log);
    if (!curves->empty())
      engine::write_figure(
          *curves, engine::curves_figure(cohort, shared->clinical, curves_by->empty() ? cox.best_type() : *curves_by));
    io::write_file(shared->out, engine::cox_table(cox));
    engine::write_figure(shared->plot, engine::forest_figure(cox));
  });
}

void add_predict(Flags& survival) {
  Flags flags = survival.command(
      "predict", "How well kernel Cox models predict survival in held-out samples",
      std::string("composcan survival predict") + kInputs + "--tree lm22 --metric nine --plot c_index.pdf");
  const auto shared = add_shared_flags(flags, "Box plots of C");
  const auto options = std::make_shared<engine::PredictOptions>();
  flags.add("--metric", shared->metrics, "Kernels, named as metrics (default: gunifrac or aitchison, +knn:40:0.25)")
      .comma_separated();
  flags.add("--baseline-type", options->baseline_types, "Cell types whose log-ratio alone is a model")
      .comma_separated();
  flags.add("--splits", options->splits, "Random 70/30 splits").within(1, 1e6);
  flags.add("--split-file", options->split_file, "A column for each split, with 1 for training")
      .input()
      .excludes("--splits");
  flags.add("--shuffles", options->shuffles, "Shuffles of the outcome, for a p-value of the median C").within(0, 1e9);
  flags.add_seed(shared->seed);
  flags.add("--summary", options->summary, "Each model's quartiles and p-value").output();
  flags.add("--scores", options->scores, "Risk scores of the samples without an outcome").output();
  flags.on_run([shared, options](Log& log) { engine::predict_survival(*shared, *options, log); });
}

void add_landmark(Flags& survival) {
  Flags flags = survival.command("landmark", "Long against short survival, by PERMANOVA and by SVM",
                                 std::string("composcan survival landmark") + kInputs + "--tree lm22 --years 2,5");
  const auto shared = add_shared_flags(flags, "Plot of the p-values", false);
  const auto options = std::make_shared<engine::LandmarkOptions>();
  flags.add("--metric", shared->metrics, engine::kMetricHelp).comma_separated();
  flags.add("--years", options->years, "Horizons (default: 1,2,5)").comma_separated().within(1e-6, 1e6);
  flags.add("--time-per-year", options->time_per_year, "12 if times are in months, 1 if in years").within(1e-6, 1e9);
  flags.add("--method", options->methods, "Tests to run (default: both)")
      .comma_separated()
      .one_of({"permanova", "svm"});
  flags.add("--permutations", options->permutations, "Number of permutations for each p-value").within(1, 1e12);
  flags.add_seed(shared->seed);
  flags.on_run([shared, options](Log& log) { engine::compare_at_landmarks(*shared, *options, log); });
}

}  // namespace

void add_survival(Flags& root) {
  Flags survival =
      root.command("survival", "Relate variants (scan) or composition (cox, predict, landmark) to survival",
                   std::string("composcan survival cox") + kInputs);
  add_scan(survival);
  add_cox(survival);
  add_predict(survival);
  add_landmark(survival);
}

}  // namespace composcan::tools
