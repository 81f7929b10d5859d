#pragma once

#include "stats/kinship/panel.h"

namespace composcan::stats {

// How much of a genome a panel shows.
enum class Reach : std::uint8_t {
  region,          // too little for any kinship
  few_variants,    // under 1,000, which are more likely candidates, with true effects, than a sample of the genome
  one_chromosome,  // which may be one job's share of a run
  genome
};
[[nodiscard]] inline Reach reach_of(const Panel& panel) {
  constexpr Index kFewestVariants = 1000;
  constexpr Index kFewestIndependent = 500;  // a human's shortest chromosome has about twice as many
  const std::size_t n_groups = panel.groups().size();
  if (panel.size() < kFewestVariants) return n_groups >= 3 ? Reach::few_variants : Reach::region;
  if (n_groups > 1) return Reach::genome;
  return std::ssize(panel.pruned(kFewestIndependent)) == kFewestIndependent ? Reach::one_chromosome : Reach::region;
}

}  // namespace composcan::stats
