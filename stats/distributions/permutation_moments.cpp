#include "stats/distributions/permutation_moments.h"

#include <cmath>
#include <numeric>

#include "support/parallel.h"

namespace composcan::stats {
namespace {

// k pairs of indices can overlap in a few patterns. Each pattern has v distinct indices, arises in `count` ways,
// and has a sum over distinct indices that the functions below give for a centred matrix.
struct Pattern {
  double count;
  int v;
};

constexpr std::array<Pattern, 3> kTwoPairs{{{2, 2}, {4, 3}, {1, 4}}};
constexpr std::array<Pattern, 8> kThreePairs{{{4, 2}, {24, 3}, {8, 3}, {6, 4}, {8, 4}, {24, 4}, {12, 5}, {1, 6}}};

std::array<double, 3> two_pair_sums(const PairSums& m) { return {m.s2, m.r2 - m.s2, 2 * m.s2 - 4 * m.r2}; }

std::array<double, 8> three_pair_sums(const PairSums& m) {
  return {m.s3,
          m.m3 - m.s3,
          m.t3,
          2 * m.s3 - 4 * m.m3,
          2 * m.s3 - 3 * m.m3 + m.r3,
          m.s3 - 2 * m.m3 - m.t3 + m.p3,
          -4 * m.s3 + 10 * m.m3 - 2 * m.r3 + 2 * m.t3 - 4 * m.p3,
          16 * m.s3 - 48 * m.m3 + 16 * m.r3 - 8 * m.t3 + 24 * m.p3};
}

// E[S^k] = 2^-k sum over patterns of count f(A) f(B) / (n (n - 1) ... (n - v + 1)); this is all of it but f(B).
template <std::size_t kSize>
std::array<double, kSize> weigh(std::array<double, kSize> sums, const std::array<Pattern, kSize>& patterns, int k,
                                double n) {
  for (std::size_t i = 0; i < kSize; ++i) {
    sums[i] *= std::ldexp(patterns[i].count, -k);
    for (int taken = 0; taken < patterns[i].v; ++taken) sums[i] /= n - taken;
  }
  return sums;
}

// Sums tr(M_IK M_KJ M_JI) over the tiles I >= K >= J, each times the number of its distinct orders.
double trace_of_cube(const Matrix& m) {
  constexpr Index kTile = 192;
  const Index n = m.rows();
  const Index n_tiles = (n + kTile - 1) / kTile;
  Matrix parts = Matrix::Zero(n_tiles, n_tiles);
  parallel_for(n_tiles * n_tiles, [&](Index task) {
    const Index i = task / n_tiles * kTile;
    const Index j = task % n_tiles * kTile;
    if (j > i) return;
    const Index height = std::min(kTile, n - i);
    const Index width = std::min(kTile, n - j);
    const auto through = [&](Index first, Index count) {
      const Matrix paths = matrix_product(m.block(i, first, height, count), m.block(first, j, count, width));
      return paths.cwiseProduct(m.block(i, j, height, width)).sum();
    };
    parts(task) = i == j ? through(i, height)
                         : 3 * (through(i, height) + through(j, width)) + 6 * through(j + width, i - j - width);
  });
  return parts.sum();
}

}  // namespace

PairSums pair_sums(const Matrix& hollow) {
  const Index n = hollow.rows();
  Vector r(n);
  Vector squares(n);
  Vector cubes(n);
  Vector weighted(n);
  parallel_for(n, [&](Index i) {
    r[i] = hollow.col(i).sum();
    squares[i] = hollow.col(i).squaredNorm();
    cubes[i] = hollow.col(i).array().cube().sum();
  });
  parallel_for(n, [&](Index i) { weighted[i] = hollow.col(i).dot(r); });
  return {.s1 = r.sum(),
          .s2 = squares.sum(),
          .s3 = cubes.sum(),
          .r2 = r.squaredNorm(),
          .r3 = r.array().cube().sum(),
          .m3 = squares.dot(r),
          .t3 = trace_of_cube(hollow),
          .p3 = weighted.dot(r)};
}

// With x centred and power sums p_k: r_i = n x_i^2 + p2, and M = U C U' for U = [1, x, x^2].
PairSums squared_gap_sums(double n, double p3, double p4, double p6) {
  constexpr double p2 = 1;
  const double s2 = 2 * n * p4 + 6 * p2 * p2;
  const double sum_r = 2 * n * p2;
  const double sum_ry2 = n * p4 + p2 * p2;
  return {.s1 = sum_r,
          .s2 = s2,
          .s3 = 2 * n * p6 + 30 * p4 * p2 - 20 * p3 * p3,
          .r2 = n * (n * p4 + 3 * p2 * p2),
          .r3 = n * (n * n * p6 + 3 * n * p4 * p2 + 4 * p2 * p2 * p2),
          .m3 = n * (n * p6 + 7 * p2 * p4 - 4 * p3 * p3) + p2 * s2,
          .t3 = 6 * (n * p2 * p4 - n * p3 * p3 - p2 * p2 * p2),
          .p3 = 2 * sum_r * sum_ry2 - 2 * n * n * p3 * p3};
}

PairSums centred(const PairSums& sums, double n) {
  const double row = sums.s1 / n;
  const double mean = row / (n - 1);
  const double r2 = sums.r2 - row * sums.s1;
  return {.s1 = 0,
          .s2 = sums.s2 - mean * sums.s1,
          .s3 = sums.s3 - 3 * mean * sums.s2 + 2 * mean * mean * sums.s1,
          .r2 = r2,
          .r3 = sums.r3 - 3 * row * sums.r2 + 2 * row * row * sums.s1,
          .m3 = sums.m3 - row * sums.s2 - 2 * mean * r2,
          .t3 = sums.t3 - 3 * mean * (sums.r2 - sums.s2) + 2 * mean * mean * (n - 2) * sums.s1,
          .p3 = sums.p3 - 2 * row * sums.r2 + row * row * sums.s1 + mean * r2};
}

// The variance is 1 / (n - 1). The fourth moment has a term for each number of distinct indices.
std::pair<double, double> correlation_shape(double n, PowerSums x, PowerSums y) {
  const double a = x.fourth_powers;
  const double b = y.fourth_powers;
  const double of_three_or_four = (1 - 2 * a) * (1 - 2 * b) * (6 + 9 / (n - 3)) / (n - 2);
  const double fourth = (a * b + (4 * a * b + 3 * (1 - a) * (1 - b) + of_three_or_four) / (n - 1)) / n;
  return {x.cubes * y.cubes * n * std::sqrt(n - 1) / (n - 2), fourth * (n - 1) * (n - 1) - 3};
}

PermutationMoments::PermutationMoments(const PairSums& a, double n)
    : second_(weigh(two_pair_sums(centred(a, n)), kTwoPairs, 2, n)),
      third_(weigh(three_pair_sums(centred(a, n)), kThreePairs, 3, n)) {}

NullShape PermutationMoments::shape(const PairSums& centred_b) const {
  const double variance = std::inner_product(second_.begin(), second_.end(), two_pair_sums(centred_b).begin(), 0.0);
  const double third = std::inner_product(third_.begin(), third_.end(), three_pair_sums(centred_b).begin(), 0.0);
  const double sd = std::sqrt(variance);
  return {sd, third / (variance * sd)};
}

}  // namespace composcan::stats
