#pragma once

#include "draw/canvas.h"
#include "engine/samples/sample_join.h"
#include "io/genotypes/genotype_file.h"
#include "stats/kinship/close_pairs.h"
#include "stats/kinship/components.h"
#include "support/log.h"

namespace composcan::engine {

struct RelativesOptions {
  std::vector<io::GenotypeSource> sources;
  SampleLists lists;
  int pcs = 0;
};

struct Relatives {
  std::vector<io::SampleId> samples;
  stats::ClosePairs close;  // up to the third degree, closest first
  stats::PrincipalComponents components;
};

[[nodiscard]] Relatives find_relatives(const RelativesOptions& options, Log& log);

[[nodiscard]] std::string pairs_table(const Relatives& relatives);

// The first `count` components, as a table that --covar takes.
[[nodiscard]] std::string components_table(const Relatives& relatives, Index count);

// The first two.
[[nodiscard]] draw::Figure components_figure(const Relatives& relatives);

}  // namespace composcan::engine
