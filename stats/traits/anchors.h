#pragma once

// A large cohort's distances, from each sample's distances to a few hundred anchor samples.

#include <functional>

#include "stats/design.h"
#include "stats/traits/distance_set.h"

namespace composcan::stats {

inline constexpr Index kAnchors = 512;

// Gives a column for each of the samples, with its distances to the anchors. Any thread may call it.
using ToAnchors = std::function<Matrix(const std::vector<Index>& samples)>;

// Without coordinates of their own, the samples are placed on the anchors' leading principal coordinates (Gower 1968).
[[nodiscard]] DistanceSource anchored_distances(Index n, std::vector<Index> anchors, const ToAnchors& to_anchors,
                                                Matrix coordinates = {});

// The distance test's row effects, as adjusted_distance() would give them up to a factor.
[[nodiscard]] Vector anchored_row_effects(const DistanceSource& source, const std::vector<Covariate>& covariates,
                                          const Matrix& basis);

// For each value, the mean of its distances from all of them.
[[nodiscard]] Vector mean_gaps_of(const Vector& values);

}  // namespace composcan::stats
