#pragma once

// Moments 2-4 of S = sum_{i<j} D_ij G_ij, where G is the centred |g_i - g_j| of independent genotypes: the null of
// the MicrobiomeGWAS tool. That tool samples the sums over four to six indices; here they are exact.

#include <array>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// The probabilities of 0, 1 and 2.
using GenotypeLaw = std::array<double, 3>;

struct FourMoments {
  double sd = 0;
  double skew = 0;
  double kurtosis = 0;  // excess
};

// k pairs of samples as a graph: vertices are distinct samples, numbered from 0.
using PairGraph = std::vector<std::array<int, 2>>;

class IndependentMoments {
 public:
  explicit IndependentMoments(const Matrix& centred_distances);

  // For a sum over the pairs of n_called samples.
  [[nodiscard]] FourMoments moments(const GenotypeLaw& law, double n_called) const;

  // Of the sums for g and for g e, where e is 1 with probability `exposed`, independently of g.
  [[nodiscard]] double interaction_correlation(const GenotypeLaw& law, double exposed, double n_called) const;

 private:
  struct Term {
    PairGraph graph;
    double weight;  // 2^-k x the ways in which the graph arises x the mean product of distances over it
  };

  std::array<std::vector<Term>, 3> terms_;  // for k = 2, 3 and 4
};

}  // namespace composcan::stats
