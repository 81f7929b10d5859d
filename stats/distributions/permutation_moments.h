#pragma once

// The exact variance and skewness of S = sum_{i<j} A_ij B_ij over all relabellings of B's samples.

#include <array>
#include <span>

#include "stats/loops/pair_sums.h"
#include "stats/matrix.h"

namespace composcan::stats {

// The diagonal must be zero. Costs n^3 / 3 operations.
[[nodiscard]] PairSums pair_sums(const Matrix& hollow);

// For M_ij = (x_i - x_j)^2, from the sums of the powers 3, 4 and 6 of n values x with mean 0 and length 1.
[[nodiscard]] PairSums squared_gap_sums(double n, double p3, double p4, double p6);

// The sums of the same matrix after the mean of its off-diagonal entries is taken from them.
[[nodiscard]] PairSums centred(const PairSums& sums, double n);

// Of a vector with mean 0 and length 1.
struct PowerSums {
  double cubes = 0;
  double fourth_powers = 0;
};

// The skewness and excess kurtosis of x' y over all permutations of x.
[[nodiscard]] std::pair<double, double> correlation_shape(double n, PowerSums x, PowerSums y);

struct NullShape {
  double sd = 0;
  double skew = 0;
};

class PermutationMoments {
 public:
  PermutationMoments() = default;

  // Both A and B count as centred, which makes the mean 0. Needs n >= 6.
  PermutationMoments(const PairSums& a, double n);
  [[nodiscard]] NullShape shape(const PairSums& centred_b) const;

 private:
  std::array<double, 3> second_{};
  std::array<double, 8> third_{};
};

}  // namespace composcan::stats
