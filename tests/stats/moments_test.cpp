#include <numeric>

#include <gtest/gtest.h>

#include "stats/distributions/independent_moments.h"
#include "stats/distributions/permutation_moments.h"
#include "stats/distributions/splitting.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

double mean_power(const std::vector<double>& values, int power) {
  double sum = 0;
  for (const double value : values) sum += std::pow(value, power);
  return sum / static_cast<double>(values.size());
}

TEST(PermutationMoments, EqualFullEnumerationAtEightSamples) {
  Random random(1);
  for (const bool fractional : {false, true}) {
    const Matrix a = naive_centred(random_distances(8, random));
    const Matrix b = gap_matrix(random_dosages(8, fractional, random));
    const std::vector<double> sums = all_permuted_sums(a, b);
    const stats::NullShape null =
        stats::PermutationMoments(stats::pair_sums(a), 8).shape(stats::centred(stats::pair_sums(b), 8));
    EXPECT_NEAR(mean_power(sums, 1), 0, 1e-9);
    EXPECT_NEAR(null.sd, std::sqrt(mean_power(sums, 2)), 1e-9);
    EXPECT_NEAR(null.skew, mean_power(sums, 3) / std::pow(mean_power(sums, 2), 1.5), 1e-9);
  }
}

TEST(CorrelationShape, EqualsFullEnumerationAtEightSamples) {
  Random random(8);
  Matrix both = random_matrix(8, 2, random).array().exp();
  both = (both.rowwise() - both.colwise().mean()).colwise().normalized().eval();
  std::vector<Index> order(8);
  std::iota(order.begin(), order.end(), 0);
  std::vector<double> sums;
  do {
    sums.push_back(std::sqrt(7) * both.col(0)(order).dot(both.col(1)));
  } while (std::next_permutation(order.begin(), order.end()));
  const auto powers = [&](Index k) {
    return stats::PowerSums{both.col(k).array().cube().sum(), both.col(k).array().pow(4).sum()};
  };
  const auto [skew, kurtosis] = stats::correlation_shape(8, powers(0), powers(1));
  EXPECT_NEAR(skew, mean_power(sums, 3), 1e-10);
  EXPECT_NEAR(kurtosis, mean_power(sums, 4) - 3, 1e-10);
}

TEST(PairSums, EqualTheirDefinitionsAcrossSeveralTiles) {
  Random random(2);
  const Matrix m = random_distances(450, random);
  expect_close(stats::pair_sums(m), naive_pair_sums(m), 1e-11);
}

TEST(PairSums, CentringAndSquaredGapsNeedNoMatrix) {
  Random random(3);
  Vector x = random_matrix(30, 1, random).array().exp();
  x = (x.array() - x.mean()).matrix().normalized();
  const auto power = [&](int k) { return x.array().pow(k).sum(); };
  const stats::PairSums sums = stats::squared_gap_sums(30, power(3), power(4), power(6));
  expect_close(sums, naive_pair_sums(gap_matrix(x, 2)), 1e-10);
  expect_close(stats::centred(sums, 30), naive_pair_sums(naive_centred(gap_matrix(x, 2))), 1e-9);
}

TEST(IndependentMoments, EqualEnumerationOfAllGenotypes) {
  constexpr int kSamples = 8;
  Random random(4);
  const Matrix d = naive_centred(random_distances(kSamples, random));
  const stats::GenotypeLaw law{0.5, 0.4, 0.1};
  std::array<double, 5> moments{};
  for (int code = 0; code < 6561; ++code) {
    Vector g(kSamples);
    double chance = 1;
    for (int i = 0, rest = code; i < kSamples; ++i, rest /= 3) {
      g[i] = rest % 3;
      chance *= law[rest % 3];
    }
    const double s = d.cwiseProduct(gap_matrix(g)).sum() / 2;
    for (int k = 2; k <= 4; ++k) moments[k] += chance * std::pow(s, k);
  }
  const stats::FourMoments null = stats::IndependentMoments(d).moments(law, kSamples);
  EXPECT_NEAR(null.sd, std::sqrt(moments[2]), 1e-9);
  EXPECT_NEAR(null.skew, moments[3] / std::pow(moments[2], 1.5), 1e-9);
  EXPECT_NEAR(null.kurtosis, moments[4] / std::pow(moments[2], 2) - 3, 1e-9);
}

// The tolerances are about three of the estimator's standard errors.
TEST(Splitting, AgreesWithFullEnumerationTiesIncluded) {
  Random random(5);
  for (const auto& [gap, power, fractional] :
       {std::tuple(stats::Gap::absolute, 1, false), {stats::Gap::absolute, 1, true}, {stats::Gap::squared, 2, true}}) {
    const Vector g = random_dosages(8, fractional, random);
    const Matrix a = naive_centred(random_distances(8, random) + 12 * gap_matrix(g, power));
    const std::vector<double> sums = all_permuted_sums(a, gap_matrix(g, power));
    const double exact =
        static_cast<double>(std::ranges::count_if(sums, [&](double s) { return s >= sums[0] - 1e-9; })) / 40320;
    ASSERT_LT(exact, 0.05);
    EXPECT_NEAR(stats::splitting_p(a, g, gap, {Random(1), 4000}) / exact, 1, 0.17) << exact;
  }
}

TEST(Splitting, AgreesWithBruteForceAtOneInTenThousand) {
  constexpr int kSamples = 40;
  constexpr int kCarriers = 5;
  constexpr int kDraws = 2'000'000;
  constexpr int kRank = kDraws / 10'000;
  Random random(6);
  const Matrix a = naive_centred(random_distances(kSamples, random));
  const Vector rows = a.rowwise().sum();
  // For one carrier class, S is the carriers' row sums less their pairs with one another.
  using Draw = std::pair<double, std::array<int, kCarriers>>;
  std::vector<Draw> best(1, Draw{-1e300, {}});
  int order[kSamples];
  std::iota(order, order + kSamples, 0);
  const double* pairs = a.data();
  const double* sums = rows.data();
  for (int draw = 0; draw < kDraws; ++draw) {
    double s = 0;
    for (int i = 0; i < kCarriers; ++i) {
      std::swap(order[i], order[i + random.below(kSamples - i)]);
      s += sums[order[i]];
      for (int j = 0; j < i; ++j) s -= 2 * pairs[order[i] * kSamples + order[j]];
    }
    if (best.size() == kRank && s <= best.back().first) continue;
    const Draw found{s, {order[0], order[1], order[2], order[3], order[4]}};
    best.insert(std::ranges::upper_bound(best, found, std::greater()), found);
    best.resize(std::min<std::size_t>(best.size(), kRank));
  }
  Vector g = Vector::Zero(kSamples);
  for (const int carrier : best.back().second) g[carrier] = 1;
  EXPECT_NEAR(stats::splitting_p(a, g, stats::Gap::absolute, {Random(1), 4000}) / 1e-4, 1, 0.28);
}

// x' y is a count: of carriers among the marked samples, or of heads among 30 signs.
TEST(Splitting, OfProjectionsAgreesWithTheHypergeometricAndTheBinomial) {
  const auto first = [](const Vector& projections) { return projections[0]; };
  const Vector marked = Vector::NullaryExpr(30, [](Index i) { return i < 6 ? 1.0 : 0.0; });
  EXPECT_NEAR(stats::splitting_p(marked, marked, first, stats::Shuffle::permute, {Random(1), 4000}) * 593775, 1, 0.25);
  const Vector signs = Vector::NullaryExpr(30, [](Index i) { return i < 2 ? -1.0 : 1.0; });
  EXPECT_NEAR(stats::splitting_p(Vector::Ones(30), signs, first, stats::Shuffle::flip_signs, {Random(1), 4000}) *
                  0x1p30 / (1 + 30 + 435),
              1, 0.25);
}

TEST(Splitting, StopsAtItsBound) {
  Random random(7);
  const Vector g = random_dosages(60, true, random);
  EXPECT_EQ(stats::splitting_p(naive_centred(gap_matrix(g)), g, stats::Gap::absolute, {random, 200}),
            stats::kSmallestSplittingP);
}

}  // namespace
}  // namespace composcan::test
