#pragma once

// All that is known of earlier formats of the run directory. No other file asks for a run's version.

#include "io/digest.h"
#include "io/results/manifest.h"

namespace composcan::io {

// How the release that made a run differed, where its records cannot say so.
struct EarlierRules {
  bool literal_tables =
      false;  // it kept totals, traces, near ties and codes such as -999; the run's ID depends on them
  bool autosomes_alone = false;         // a study's jobs left out the other chromosomes
  bool may_lack_survival_scan = false;  // although its study has a clinical table
  Settings implied;                     // what it did in place of settings that came later
};
[[nodiscard]] EarlierRules earlier_rules(const RunRecord& run);

// The digest from which this run's ID starts.
[[nodiscard]] Digest start_identity(const RunRecord& run);

// The content_part() of the fingerprint that a job of this run would have given the genotypes.
[[nodiscard]] std::string content_as_in(const RunRecord& run, const GenotypeSource& source);

}  // namespace composcan::io
