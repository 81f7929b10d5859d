#include "engine/setup/scan_settings.h"

#include <algorithm>

#include "io/kinship_file.h"
#include "io/results/run_directory.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

using Texts = std::vector<std::string>;

Texts default_tests(bool has_composition) {
  Texts names;
  for (const stats::TestKind* kind : stats::test_kinds()) {
    const bool possible = has_composition || kind->input != stats::TestKind::Input::composition;
    if (possible && kind->use == stats::TestKind::Use::by_default) names.emplace_back(kind->name);
  }
  return names;
}

std::string standard_build(const std::string& name) {
  const std::string build = io::lower_case(name);
  if (build.empty()) return "";
  if (build == "grch37" || build == "hg19" || build == "b37" || build == "37") return "GRCh37";
  if (build == "grch38" || build == "hg38" || build == "b38" || build == "38") return "GRCh38";
  throw Error("--genome-build {} is unknown. Use GRCh37 or GRCh38, or leave it out.", io::in_quotes(name));
}

}  // namespace

Kinship ScanSettings::kinship_mode() const {
  return static_cast<Kinship>(std::ranges::find(kKinshipWords, kinship) - kKinshipWords.begin());
}

bool ScanSettings::runs(const std::string& test) const { return std::ranges::count(tests, test) > 0; }

stats::TestPlan ScanSettings::plan() const {
  if (cohort.of_survival()) return {stats::test_kinds({"survival"})};
  Texts names = tests;
  if (!interaction.empty()) names.emplace_back("interaction");
  if (effects) names.emplace_back("effects");
  return {stats::test_kinds(published() ? Texts{method} : names)};
}

ScanSettings validated(ScanSettings settings, const std::string& beyond_id) {
  const bool has_composition = !settings.cohort.distances.composition.path.empty();
  const bool of_survival = settings.cohort.of_survival();
  if (!settings.beyond.empty())
    settings.beyond_id = !beyond_id.empty() ? beyond_id : io::RunDirectory(settings.beyond).run().id;
  if (settings.tests.empty() && !of_survival)
    settings.tests = settings.published() ? Texts{"distance"} : default_tests(has_composition);
  std::ranges::sort(settings.tests);
  settings.tests.erase(std::unique(settings.tests.begin(), settings.tests.end()), settings.tests.end());
  if (settings.published() && (settings.tests != Texts{"distance"} || settings.effects)) {
    throw Error(
        "--method microbiomegwas runs the distance test alone. Leave out --tests and --effects, or use --method "
        "exact.");
  }
  if (settings.published() && settings.kinship_mode() != Kinship::automatic && settings.kinship_mode() != Kinship::none)
    throw Error("--method microbiomegwas has no mixed model. Leave out --kinship, or use --method exact.");
  if (settings.kinship_mode() == Kinship::file) {
    if (settings.kinship_file.empty()) settings.kinship_file = std::exchange(settings.kinship, "file");
    settings.kinship_file = io::KinshipFile(settings.kinship_file).path();
  }
  const CovariateOptions& covariates = settings.cohort.covariates;
  const bool names_clinical_columns = of_survival && !covariates.names.empty() && covariates.sex_column.empty();
  if (covariates.files.empty() && !names_clinical_columns &&
      (!covariates.names.empty() || !covariates.categorical.empty() || !covariates.sex_column.empty() ||
       !settings.interaction.empty())) {
    throw Error("--covar-name, --categorical, --sex and --interaction name columns of a table. Give it with --covar.");
  }
  for (const stats::TestKind* kind : settings.plan().kinds) {
    if (has_composition || kind->input != stats::TestKind::Input::composition) continue;
    throw Error("--{}{} needs proportions. Give them with --composition, in place of --distance.",
                kind->use == stats::TestKind::Use::by_own_flag ? "" : "tests ", kind->name);
  }
  settings.genome_build = standard_build(settings.genome_build);
  return settings;
}

}  // namespace composcan::engine
