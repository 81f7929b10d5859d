#pragma once

// Combines independent studies' summary statistics.

#include <cmath>

#include "stats/tails.h"

namespace composcan::stats {

// The inverse-variance mean of some estimates, with fixed effects.
class PooledEffect {
 public:
  void add(double effect, double se) {
    const double weight = 1 / (se * se);
    weights_ += weight;
    sum_ += weight * effect;
    squares_ += weight * effect * effect;
  }

  // All are NaN without an estimate.
  [[nodiscard]] double effect() const { return sum_ / weights_; }
  [[nodiscard]] double se() const { return weights_ > 0 ? 1 / std::sqrt(weights_) : std::nan(""); }
  [[nodiscard]] double cochrans_q() const { return squares_ - sum_ * effect(); }

 private:
  double weights_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

// The weighted sum of standard normal scores, scaled to be one itself (Stouffer). NaN without a score.
class PooledScore {
 public:
  void add(double z, double weight) {
    sum_ += weight * z;
    squares_ += weight * weight;
  }
  [[nodiscard]] double z() const { return sum_ / std::sqrt(squares_); }

 private:
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace composcan::stats
