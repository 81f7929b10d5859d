#pragma once

#include <cstddef>

#include "stats/per_isa.h"

namespace composcan::stats {

// Samples by features, column after column, with a weight for each feature.
template <class Real>
struct FeatureView {
  const Real* values;
  const double* weights;
  std::size_t n_samples;
  std::size_t n_features;
  double alpha;
};

// Each writes the distances from one sample, whose features lie side by side, to the first `count` of the others.
struct DistanceLoops {
  struct Loop {
    void (*in_double)(const double* own, const FeatureView<double>& others, std::size_t count, double* out);
    void (*in_single)(const double* own, const FeatureView<float>& others, std::size_t count, double* out);
  };
  Loop generalised_unifrac;
  Loop unweighted_unifrac;
  Loop squared_euclidean;
};

}  // namespace composcan::stats
