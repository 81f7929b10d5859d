#pragma once

// What the studies of a meta-analysis must have in common.

#include "engine/meta/allele_matching.h"

namespace composcan::engine {

using Studies = std::vector<std::unique_ptr<io::Results>>;

// Where a lineage's name stands for other cell types than in an earlier study, the study's columns get a new name, so
// that only like is pooled with like.
[[nodiscard]] Studies open_studies(const std::vector<std::filesystem::path>& paths, io::ResultsSource reading,
                                   Log& log);

// Throws if some studies share too few variants with the others to be on their genome build.
void refuse_other_builds(const Studies& studies, const std::vector<MatchCounts>& counts);

}  // namespace composcan::engine
