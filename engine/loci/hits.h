#pragma once

#include "engine/loci/fine_mapping.h"
#include "engine/loci/lead_hazards.h"
#include "engine/loci/lineage_effects.h"
#include "support/random.h"

namespace composcan::engine {

struct HitsOptions {
  std::string column = "p_value";
  double p = 1e-5;
  ClumpOptions clumps;
  std::optional<double> most_permuted;  // leads, best first, that get a precise permutation p, whatever that costs
  std::uint64_t seed = kDefaultSeed;
  std::filesystem::path genes;
  bool effects = false;
  std::size_t n_drawn_loci = 0;  // at most, of those that are genome-wide significant
};

// What a hit has if it is an independent signal.
struct SignalDetails {
  std::vector<CredibleVariant> credible;
  std::vector<LineageEffect> effects;  // given the other signals at its locus
  std::optional<draw::Figure> figure;
};

struct Hit {
  TopVariant variant;
  std::string test;  // the column that was asked for; for p_value, that of the smallest p which it combines
  double permutation_p = std::nan("");
  std::optional<bool> spread;         // else a shift; nothing if no test that ran can tell
  std::vector<std::string> types_up;  // with the effect allele, strongest first
  std::vector<std::string> types_down;
  std::size_t locus = 0;                    // from 1, best first
  double conditional_log_p = std::nan("");  // given the other signals at its locus
  std::optional<SignalDetails> signal;
  std::string nearest_gene;
  stats::RatioEstimate hazard;

  [[nodiscard]] const char* kind() const { return !spread ? "NA" : *spread ? "spread" : "shift"; }
};

// What the hits are found in.
struct HitSources {
  io::Results& results;
  const PValueTrack& scan;
  const ReopenedRun& run;
  const io::Genes& genes;
  const std::optional<LeadHazards>& hazards;
};

// The leads of the top variants' clumps, and any further signal at their loci; best first.
[[nodiscard]] std::vector<Hit> find_hits(std::vector<TopVariant> top, const HitSources& sources,
                                         const HitsOptions& options, Log& log);

}  // namespace composcan::engine
