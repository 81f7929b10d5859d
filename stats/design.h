#pragma once

#include <string>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

struct Covariate {
  std::string name;
  Vector values;                    // for a categorical covariate, indices into `levels`
  std::vector<std::string> levels;  // empty for a numeric one

  [[nodiscard]] bool categorical() const { return !levels.empty(); }
};

// Numeric covariates as they are; categorical ones as an indicator for each level from `first_level` on.
[[nodiscard]] Matrix design_columns(const std::vector<Covariate>& covariates, Index n_samples, Index first_level = 1);

// Orthonormal columns that span an intercept (the first) and the given columns. Dependent columns add nothing.
[[nodiscard]] Matrix orthonormal_basis(const Matrix& columns);

}  // namespace composcan::stats
