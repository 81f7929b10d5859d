#pragma once

// The samples of a genome scan, with everything known about them apart from their genotypes.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/composition/distance_input.h"
#include "engine/samples/clinical_table.h"
#include "engine/samples/covariate_tables.h"
#include "io/sample_id.h"
#include "stats/traits/traits.h"
#include "support/log.h"

namespace composcan::engine {

struct CohortOptions {
  DistanceOptions distances;
  ClinicalOptions clinical;     // of a scan of survival, which has no distances
  bool needs_distances = true;  // else none is computed from a composition
  bool on_all_pairs = false;    // however large the cohort
  int test_bytes_per_pair = 0;  // of memory, for each matrix
  CovariateOptions covariates;
  SampleLists lists;
  IdOptions ids;

  [[nodiscard]] bool of_survival() const { return !clinical.path.empty(); }
};

struct ScanCohort {
  std::vector<io::SampleId> samples;  // the genotype file's names, sorted, so that no input's order matters
  std::optional<Composition> composition;
  stats::Phenotypes phenotypes;              // loading fills in the distances
  std::vector<stats::Covariate> covariates;  // without constant or collinear ones
  std::vector<io::Sex> sexes;                // from the covariate table; empty where it has none

  // Adds the outcomes, or what the distances were read or computed from.
  void add_phenotypes_to(io::Digest& digest) const;
};

[[nodiscard]] ScanCohort load_scan_cohort(const CohortOptions& options, const std::vector<io::SampleId>& genotyped,
                                          const std::string& genotype_file, Log& log);

// Where each of the cohort's samples stands in a genotype file. One that is absent is an error.
[[nodiscard]] std::vector<std::uint32_t> genotype_columns(const std::vector<io::SampleId>& cohort,
                                                          const std::vector<io::SampleId>& genotyped,
                                                          const std::string& genotype_file);

}  // namespace composcan::engine
