#pragma once

// Distances between the rows of a table, as whole symmetric matrices.

#include "stats/matrix.h"
#include "support/instruction_set.h"

namespace composcan::stats {

// sum b s^alpha |P_i - P_j| / s over sum b s^alpha, with s = P_i + P_j, on node proportions P and branch lengths b
// (Chen et al. 2012). Alpha 1 is weighted UniFrac.
[[nodiscard]] Matrix generalised_unifrac(const Matrix& nodes, const Vector& lengths, double alpha,
                                         InstructionSet set = instruction_set());
[[nodiscard]] Matrix unweighted_unifrac(const Matrix& nodes, const Vector& lengths,
                                        InstructionSet set = instruction_set());

[[nodiscard]] Matrix euclidean_distances(const Matrix& rows, InstructionSet set = instruction_set());
[[nodiscard]] Matrix bray_curtis_distances(const Matrix& rows);

// (1 - r) / 2. No row may be constant.
[[nodiscard]] Matrix correlation_distances(const Matrix& rows);

// Centred log-ratios of positive rows; Aitchison's distance is the Euclidean one between them.
[[nodiscard]] Matrix centred_log_ratios(const Matrix& positive);

// For each sample, the mean distance to its k nearest others. It must be positive.
[[nodiscard]] Vector neighbourhood_radii(const Matrix& distances, Index k);

// d^2 / (2 eps^2), with eps = sigma (radius_i + radius_j) / 2.
[[nodiscard]] Matrix nearest_neighbour_form(const Matrix& distances, const Vector& radii, double sigma);

}  // namespace composcan::stats
