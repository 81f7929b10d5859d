#pragma once

#include <cstddef>

#include "stats/per_isa.h"

namespace composcan::stats {

// Samples by features, column after column, with a weight for each feature.
struct FeatureView {
  const double* values;
  const double* weights;
  std::size_t n_samples;
  std::size_t n_features;
  double alpha;
};

// Each writes the distances from one sample, whose features lie side by side, to the first `count` of the others.
struct DistanceLoops {
  using Loop = void (*)(const double* own, const FeatureView& others, std::size_t count, double* out);
  Loop generalised_unifrac;
  Loop unweighted_unifrac;
  Loop squared_euclidean;
};

}  // namespace composcan::stats
