#pragma once

#include "stats/design.h"

namespace composcan::stats {

// CODAK's weighted follow-up: each cell type weighs in by a power of its own association with the predictor.
class WeightedCodak {
 public:
  WeightedCodak(const Matrix& positive_composition, const Covariate& predictor);

  // For each type, the dcor of the two parts (p, 1 - p).
  [[nodiscard]] const Vector& betas() const { return betas_; }

  // beta^gamma, scaled to length 1.
  [[nodiscard]] Vector weights(double gamma) const;
  [[nodiscard]] double dcor(double gamma) const { return weighted_dcor(logs_, weights(gamma)); }

  // From 0 to 100. The dcor there is inflated by the search, and is no test.
  [[nodiscard]] double best_gamma() const;

 private:
  [[nodiscard]] double weighted_dcor(const Matrix& logs, const Vector& weights) const;

  Matrix logs_;
  Matrix features_;
  Vector betas_;
};

}  // namespace composcan::stats
