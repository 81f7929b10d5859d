#pragma once

#include "engine/loci/hits.h"

namespace composcan::engine {

struct LocusOptions {
  io::ResultsSource results;
  HitsOptions hits;
  std::string variant;
  std::filesystem::path picture;
  std::filesystem::path table;
  std::string lineage;  // of the table; by default the variant's best
};

// Draws the locus of one variant, and tabulates its neighbours' effects on one lineage.
void show_locus(const LocusOptions& options, Log& log);

}  // namespace composcan::engine
