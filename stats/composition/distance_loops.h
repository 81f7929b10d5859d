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

// Each writes the distances from sample j to the samples before it.
struct DistanceLoops {
  using Loop = void (*)(const FeatureView& features, std::size_t j, double* out);
  Loop generalised_unifrac;
  Loop unweighted_unifrac;
  Loop squared_euclidean;
};

}  // namespace composcan::stats
