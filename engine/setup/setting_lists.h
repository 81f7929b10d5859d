#pragma once

// Each setting of a scan is named here and nowhere else. The flags, the study file and the run's record follow.

#include "engine/setup/scan_settings.h"
#include "support/setting.h"

namespace composcan::engine {

inline constexpr const char* kMetricHelp =
    "gunifrac[:ALPHA], unifrac, weighted-unifrac, euclidean, correlation, aitchison or bray-curtis, each with "
    "+knn:K:SIGMA if wanted; or nine (default: gunifrac with a tree, else aitchison)";

// Other commands share these.
[[nodiscard]] SettingList composition_settings(CompositionOptions& options);
[[nodiscard]] SettingList distance_settings(DistanceOptions& options);  // a composition with metrics, or matrices
[[nodiscard]] SettingList list_settings(SampleLists& lists);
[[nodiscard]] SettingList id_settings(IdOptions& options, const std::string& whose_names);
[[nodiscard]] SettingList outcome_settings(ClinicalOptions& options, bool fits_cox = true);

[[nodiscard]] SettingList sample_settings(CohortOptions& cohort);
[[nodiscard]] SettingList filter_settings(FilterSettings& filters);
[[nodiscard]] SettingList test_settings(ScanSettings& settings);
[[nodiscard]] SettingList survival_test_settings(ScanSettings& settings);
[[nodiscard]] SettingList adjustment_settings(ScanSettings& settings);
[[nodiscard]] SettingList genome_settings(ScanSettings& settings);

// All of those that a run of this kind records.
[[nodiscard]] SettingList all_settings(ScanSettings& settings, bool of_survival);

// Sets those that only a scan of composition has back to their defaults.
[[nodiscard]] ScanSettings without_composition(ScanSettings settings);

}  // namespace composcan::engine
