#pragma once

// Slow and obvious versions of the statistics, in double precision, to judge the fast ones.

#include <vector>

#include "stats/design.h"
#include "stats/loops/pair_sums.h"
#include "support/instruction_set.h"
#include "support/random.h"

namespace composcan::test {

[[nodiscard]] std::vector<InstructionSet> available_instruction_sets();

[[nodiscard]] Matrix random_matrix(Index rows, Index columns, Random& random);
[[nodiscard]] Matrix random_distances(Index n, Random& random);

// Hard calls, half of them blurred if `fractional`.
[[nodiscard]] Vector random_dosages(Index n, bool fractional, Random& random);

// |x_i - x_j|^power
[[nodiscard]] Matrix gap_matrix(const Vector& x, int power = 1);
[[nodiscard]] Matrix naive_centred(Matrix m);
[[nodiscard]] stats::PairSums naive_pair_sums(const Matrix& m);

// sum_{i<j} A_ij B_ij for every relabelling of B.
[[nodiscard]] std::vector<double> all_permuted_sums(const Matrix& a, const Matrix& b);

void expect_close(const stats::PairSums& actual, const stats::PairSums& expected, double relative);

}  // namespace composcan::test
