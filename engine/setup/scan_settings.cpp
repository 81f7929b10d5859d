#include "engine/setup/scan_settings.h"

#include <algorithm>

#include "io/kinship_file.h"
#include "io/results/migration.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

Kinship kinship_of(const std::string& word) {
  return static_cast<Kinship>(std::ranges::find(kKinshipWords, word) - kKinshipWords.begin());
}

// Every setting with its flag's name. Paths are inputs; the rest tell one run from another.
template <class Visit>
void for_each_setting(ScanSettings& s, Visit visit) {
  DistanceOptions& distances = s.cohort.distances;
  visit("distance", distances.files);
  visit("distance-ids", distances.ids);
  visit("composition", distances.composition.path);
  visit("cell-types", distances.composition.table.cell_types);
  visit("drop-columns", distances.composition.table.drop_columns);
  visit("sample-col", distances.composition.table.sample_column);
  visit("samples-in", distances.composition.table.samples_in);
  visit("type-col", distances.composition.table.type_column);
  visit("rank", distances.composition.table.rank);
  visit("pool", distances.composition.pool);
  visit("min-prevalence", distances.composition.min_prevalence);
  visit("min-cells", distances.composition.min_cells);
  visit("pseudocount", distances.composition.pseudocount);
  visit("cell-map", distances.composition.cell_map);
  visit("tree", distances.composition.tree);
  visit("metric", distances.metrics);
  visit("covar", s.cohort.covariates.files);
  visit("covar-name", s.cohort.covariates.names);
  visit("categorical", s.cohort.covariates.categorical);
  visit("sex", s.cohort.covariates.sex_column);
  visit("keep", s.cohort.lists.keep);
  visit("remove", s.cohort.lists.remove);
  visit("id-map", s.cohort.ids.map);
  visit("id-pattern", s.cohort.ids.pattern);
  visit("maf", s.filters.maf);
  visit("mac", s.filters.mac);
  visit("max-missing", s.filters.max_missing);
  visit("min-info", s.filters.min_info);
  visit("hwe", s.filters.hwe);
  visit("extract", s.filters.extract);
  visit("exclude", s.filters.exclude);
  visit("tests", s.tests);
  visit("effects", s.effects);
  visit("method", s.method);
  visit("reference-type", s.reference_type);
  visit("interaction", s.interaction);
  visit("condition", s.condition);
  visit("genome-build", s.genome_build);
  visit("autosomes", s.karyotype.autosomes);
  visit("kinship", s.kinship);
  visit("kinship", s.kinship_file);
  visit("pcs", s.pcs);
  visit("no-screen", s.no_screen);
  ClinicalOptions& clinical = s.cohort.clinical;
  visit("clinical", clinical.path);
  if (!s.cohort.of_survival()) return;
  visit("time", clinical.time);
  visit("event", clinical.event);
  visit("censored", clinical.censored);
  visit("entry", clinical.entry);
  visit("strata", clinical.strata);
  visit("clinical-covar-name", clinical.covariate_names);
  visit("fit-p", s.fit_p);
  visit("beyond", s.beyond);
  visit("beyond-id", s.beyond_id);
}

struct Recorder {
  io::RunRecord& run;

  void operator()(const char* flag, const Texts& values) const { run.settings[flag] = values; }
  void operator()(const char* flag, const std::string& value) const {
    run.settings[flag] = value.empty() ? Texts{} : Texts{value};
  }
  void operator()(const char* flag, bool set) const { run.settings[flag] = set ? Texts{"true"} : Texts{}; }
  void operator()(const char* flag, int count) const {
    run.settings[flag] = count == 0 ? Texts{} : Texts{std::to_string(count)};
  }
  void operator()(const char* flag, Kinship kinship) const {
    run.settings[flag] = {kinship == Kinship::file ? "file"
                                                   : std::string(kKinshipWords[static_cast<std::size_t>(kinship)])};
  }
  void operator()(const char* flag, double value) const { run.settings[flag] = {fmt::format("{}", value)}; }
  void operator()(const char* flag, const std::optional<double>& value) const {
    run.settings[flag] = value ? Texts{fmt::format("{}", *value)} : Texts{};
  }
  void operator()(const char* flag, const fs::path& path) const {
    if (!path.empty()) run.inputs[flag].push_back(path == kBuiltInTree ? path : fs::absolute(path).lexically_normal());
  }
  void operator()(const char* flag, const std::vector<fs::path>& paths) const {
    for (const fs::path& path : paths) (*this)(flag, path);
  }
  void operator()(const char* flag, const std::vector<NamedFile>& files) const {
    run.settings[flag] = {};
    for (const NamedFile& file : files) {
      run.settings[flag].push_back(file.name);
      (*this)(flag, file.path);
    }
  }
};

struct Restorer {
  const io::RunRecord& run;
  const io::RunDirectory& directory;

  [[nodiscard]] static Texts of(const io::Settings& settings, const char* flag) {
    return settings.contains(flag) ? settings.at(flag) : Texts{};
  }
  void operator()(const char* flag, Texts& values) const { values = of(run.settings, flag); }
  void operator()(const char* flag, std::string& value) const {
    for (const std::string& text : of(run.settings, flag)) value = text;
  }
  void operator()(const char* flag, bool& set) const { set = !of(run.settings, flag).empty(); }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void operator()(const char* flag, Number& value) const {
    for (const std::string& text : of(run.settings, flag)) value = io::parse_exactly<Number>(text).value_or(value);
  }

  void operator()(const char* flag, Kinship& kinship) const {
    for (const std::string& text : of(run.settings, flag)) kinship = kinship_of(text);
  }
  void operator()(const char* flag, std::optional<double>& value) const {
    for (const std::string& text : of(run.settings, flag)) value = io::parse_exactly<double>(text);
  }
  void operator()(const char* flag, fs::path& path) const {
    for (const std::string& text : of(run.inputs, flag)) path = directory.locate(text);
  }
  void operator()(const char* flag, std::vector<fs::path>& paths) const {
    for (const std::string& text : of(run.inputs, flag)) paths.push_back(directory.locate(text));
  }
  void operator()(const char* flag, std::vector<NamedFile>& files) const {
    const Texts names = of(run.settings, flag);
    for (const std::string& path : of(run.inputs, flag))
      files.push_back({names.at(files.size()), directory.locate(path)});
  }
};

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

void ScanSettings::set_kinship(const std::string& word_or_file) {
  kinship = kinship_of(word_or_file);
  kinship_file = kinship == Kinship::file ? word_or_file : "";
}

bool ScanSettings::runs(const std::string& test) const { return std::ranges::count(tests, test) > 0; }

stats::TestPlan ScanSettings::plan() const {
  if (cohort.of_survival()) return {stats::test_kinds({"survival"})};
  Texts names = tests;
  if (!interaction.empty()) names.emplace_back("interaction");
  if (effects) names.emplace_back("effects");
  return {stats::test_kinds(published() ? Texts{method} : names)};
}

ScanSettings validated(ScanSettings settings) {
  const bool has_composition = !settings.cohort.distances.composition.path.empty();
  const bool of_survival = settings.cohort.of_survival();
  if (!settings.beyond.empty()) settings.beyond_id = io::RunDirectory(settings.beyond).run().id;
  if (settings.tests.empty() && !of_survival)
    settings.tests = settings.published() ? Texts{"distance"} : default_tests(has_composition);
  std::ranges::sort(settings.tests);
  settings.tests.erase(std::unique(settings.tests.begin(), settings.tests.end()), settings.tests.end());
  if (settings.published() && (settings.tests != Texts{"distance"} || settings.effects)) {
    throw Error(
        "--method microbiomegwas runs the distance test alone. Leave out --tests and --effects, or use --method "
        "exact.");
  }
  if (settings.published() && (settings.kinship == Kinship::always || settings.kinship == Kinship::file))
    throw Error("--method microbiomegwas has no mixed model. Leave out --kinship, or use --method exact.");
  if (settings.kinship == Kinship::file) settings.kinship_file = io::KinshipFile(settings.kinship_file).path();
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

void record_settings(ScanSettings settings, io::RunRecord& run) { for_each_setting(settings, Recorder{run}); }

ScanSettings recorded_settings(io::RunRecord run, const io::RunDirectory& directory) {
  io::EarlierRules earlier = io::earlier_rules(run);
  run.settings.merge(earlier.implied);
  ScanSettings settings;
  for_each_setting(settings, Restorer{run, directory});
  settings.no_screen = !run.large_cohort;

  CohortOptions& cohort = settings.cohort;
  cohort.distances.composition.table.literal = cohort.covariates.literal = cohort.clinical.literal =
      earlier.literal_tables;
  return settings;
}

}  // namespace composcan::engine
