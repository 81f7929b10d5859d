#pragma once

#include <vector>

#include "stats/matrix.h"
#include "support/random.h"

namespace composcan::stats {

// What acts on the samples' compositions.
struct TissueEffects {
  Matrix log_shifts;  // samples by cell types: added to each type's log abundance
  Vector spread;      // for each sample: multiplies its random variation

  explicit TissueEffects(Index n_samples);

  // Multiplies the share of one lineage (0: myeloid, 1: T, 2: B, 3: NK, and round again) by factor^x.
  void shift(const Vector& x, int lineage, double factor);

  // The same for one cell type.
  void shift_type(const Vector& x, Index type, double factor);

  // Multiplies the variation by factor^(x - mean x).
  void widen(const Vector& x, double factor);
};

// Proportions of CIBERSORT's 22 types in its order, about two fifths of them 0, much as in a solid tumour.
[[nodiscard]] Matrix simulate_tissue(const TissueEffects& effects, const Matrix& noise);

// Each sample's (row) random deviation from the typical log abundances, and the covariance of a row.
[[nodiscard]] Matrix tissue_noise(Index n_samples, Random& random);
[[nodiscard]] Matrix tissue_noise_covariance();

[[nodiscard]] Vector myeloid_share(const Matrix& proportions);

}  // namespace composcan::stats
