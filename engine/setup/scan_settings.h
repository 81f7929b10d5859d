#pragma once

#include <optional>

#include "engine/composition/distance_input.h"
#include "engine/genotypes/variant_filter.h"
#include "engine/model/kinship_sources.h"
#include "engine/samples/clinical_table.h"
#include "engine/samples/covariate_tables.h"
#include "stats/scan/test_suite.h"

namespace composcan::engine {

// As --kinship spells them, apart from a file.
inline constexpr std::array<std::string_view, 3> kKinshipWords{"auto", "always", "none"};

struct CohortOptions {
  DistanceOptions distances;
  ClinicalOptions clinical;  // of a scan of survival, which has no distances
  CovariateOptions covariates;
  SampleLists lists;
  IdOptions ids;

  [[nodiscard]] bool of_survival() const { return !clinical.path.empty(); }
};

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
  std::string kinship = "auto";  // or a file's name, which validated() moves to kinship_file
  std::filesystem::path kinship_file;
  int pcs = 0;
  bool effects = false;
  bool on_all_pairs = false;     // even in a large cohort
  double fit_p = 0.001;          // of a scan of survival: below this p, a variant's model is fitted in full
  std::filesystem::path beyond;  // and a run on composition, whose traits it adjusts a second p-value for
  std::string beyond_id;         // of that run
  std::filesystem::path cache;   // changes no result, and so is not recorded

  [[nodiscard]] Kinship kinship_mode() const;

  [[nodiscard]] bool published() const { return method == "microbiomegwas"; }
  [[nodiscard]] bool runs(const std::string& test) const;

  // Of validated settings.
  [[nodiscard]] stats::TestPlan plan() const;
};

// Checks the settings against one another, and spells out their defaults. `beyond_id` is given if that run is yet to
// start.
[[nodiscard]] ScanSettings validated(ScanSettings settings, const std::string& beyond_id = "");

}  // namespace composcan::engine
