#pragma once

#include <optional>

#include "stats/distributions/ratio_tail.h"
#include "stats/matrix.h"

namespace composcan::stats {

// The profile test of several studies together. Each study weighs as its sample size at every variant, so the pooled
// scores have the same covariance at every variant.
class PooledProfile {
 public:
  struct Study {
    double n = 0;
    Matrix correlations;  // between all lineages, with rows and columns of zeros for those that it lacks
  };

  explicit PooledProfile(const std::vector<const Study*>& studies);

  // A lineage's score is the sum of this over the studies that have it: n times the correlation that t stands for.
  [[nodiscard]] static double term(double t, double n) { return n * t / std::sqrt(t * t + n); }
  // `inflation` is that of the scores' variance.
  [[nodiscard]] double log_p(const Vector& scores, double inflation = 1) const;

 private:
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> mixing_;
  std::optional<RatioTail> tail_;
};

}  // namespace composcan::stats
