#pragma once

#include <optional>

#include "engine/setup/load_cohort.h"
#include "io/results/run_directory.h"
#include "stats/scan/test_suite.h"

namespace composcan::engine {

inline constexpr double kDefaultHwe = 1e-10;

struct FilterSettings {
  double maf = 0.05;
  double mac = 10;
  double max_missing = 0.1;
  std::optional<double> min_info;
  std::optional<double> hwe;  // unset, it is kDefaultHwe if the cohort's own excess of heterozygotes is known, else 0
  std::filesystem::path extract;
  std::filesystem::path exclude;
};

enum class Kinship : std::uint8_t { automatic, always, none, file };

// As --kinship spells them, apart from a file.
inline constexpr std::array<std::string_view, 3> kKinshipWords{"auto", "always", "none"};

// What all jobs of a run share.
struct ScanSettings {
  CohortOptions cohort;
  FilterSettings filters;
  std::vector<std::string> tests;  // none: the method's default
  std::string method = "exact";
  std::string reference_type;
  std::string interaction;
  std::vector<std::string> condition;
  std::string genome_build;
  io::Karyotype karyotype;
  Kinship kinship = Kinship::automatic;
  std::filesystem::path kinship_file;
  int pcs = 0;
  bool effects = false;
  bool no_screen = false;        // keeps the tests on all pairs of samples in a large cohort
  double fit_p = 0.001;          // of a scan of survival: below this p, a variant's model is fitted in full
  std::filesystem::path beyond;  // and a run on composition, whose traits it adjusts a second p-value for
  std::string beyond_id;         // of that run
  std::filesystem::path cache;   // changes no result, and so is not recorded

  // From the value of --kinship.
  void set_kinship(const std::string& word_or_file);

  [[nodiscard]] bool published() const { return method == "microbiomegwas"; }
  [[nodiscard]] bool runs(const std::string& test) const;

  // Of validated settings.
  [[nodiscard]] stats::TestPlan plan() const;
};

// Checks the settings against one another, and spells out their defaults.
[[nodiscard]] ScanSettings validated(ScanSettings settings);

// To and from a run's record.
void record_settings(ScanSettings settings, io::RunRecord& run);
[[nodiscard]] ScanSettings recorded_settings(io::RunRecord run, const io::RunDirectory& directory);

}  // namespace composcan::engine
