#include "engine/setup/recorded_settings.h"

#include "engine/setup/setting_lists.h"
#include "io/results/migration.h"
#include "io/text.h"

namespace composcan::engine {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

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

}  // namespace

void record_settings(ScanSettings settings, io::RunRecord& run) {
  for (const Setting& setting : all_settings(settings, settings.cohort.of_survival()))
    std::visit([&](const auto* value) { Recorder{run}(setting.name.c_str(), *value); }, setting.target);
}

ScanSettings recorded_settings(io::RunRecord run, const io::RunDirectory& directory) {
  io::EarlierRules earlier = io::earlier_rules(run);
  run.settings.merge(earlier.implied);
  ScanSettings settings;
  for (const Setting& setting : all_settings(settings, true))
    std::visit([&](auto* value) { Restorer{run, directory}(setting.name.c_str(), *value); }, setting.target);
  settings.on_all_pairs = !run.large_cohort;

  CohortOptions& cohort = settings.cohort;
  cohort.distances.composition.table.literal = cohort.covariates.literal = cohort.clinical.literal =
      earlier.literal_tables;
  return settings;
}

}  // namespace composcan::engine
