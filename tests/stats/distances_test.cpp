#include "stats/composition/distances.h"

#include <gtest/gtest.h>

#include "stats/composition/lineage.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

double naive_unifrac(const Vector& a, const Vector& b, const Vector& lengths, double alpha) {
  double above = 0;
  double below = 0;
  for (Index v = 0; v < a.size(); ++v) {
    if (a[v] + b[v] == 0) continue;
    const double weight = lengths[v] * std::pow(a[v] + b[v], alpha);
    above += weight * std::abs(a[v] - b[v]) / (a[v] + b[v]);
    below += weight;
  }
  return above / below;
}

class Distances : public ::testing::TestWithParam<InstructionSet> {};

TEST_P(Distances, EqualTheirDefinitions) {
  constexpr Index kSamples = 270;
  Random random(1);
  Matrix nodes = random_matrix(kSamples, 9, random).cwiseMax(0);
  nodes.col(0).setOnes();
  const Matrix present = (nodes.array() > 0).cast<double>();
  const Vector lengths = random_matrix(9, 1, random).cwiseAbs();
  const auto check = [&](const stats::MetricSpace& space, const std::function<double(Index, Index)>& expected) {
    const Matrix actual = space.all_pairs();
    const std::vector<Index> some{200, 3, 77};
    const std::vector<Index> others{5, 3, 269, 8};
    EXPECT_LT((space.to_subset(some, space.subset(others)) - actual(others, some)).norm(),
              2e-7 * actual(others, some).norm());  // single precision
    EXPECT_TRUE(actual == actual.transpose());
    for (Index i = 0; i < kSamples; ++i) {
      for (const Index j : {Index{0}, Index{131}, kSamples - 1}) ASSERT_NEAR(actual(i, j), expected(i, j), 1e-13);
    }
  };
  for (const double alpha : {0.0, 0.3, 0.5, 1.0}) {
    check(stats::MetricSpace::generalised_unifrac(nodes, lengths, alpha, GetParam()),
          [&](Index i, Index j) { return naive_unifrac(nodes.row(i), nodes.row(j), lengths, alpha); });
  }
  check(stats::MetricSpace::unweighted_unifrac(nodes, lengths, GetParam()),
        [&](Index i, Index j) { return naive_unifrac(present.row(i), present.row(j), lengths, 0); });
  check(stats::MetricSpace::euclidean(nodes, GetParam()),
        [&](Index i, Index j) { return (nodes.row(i) - nodes.row(j)).norm(); });
}

INSTANTIATE_TEST_SUITE_P(EverySet, Distances, ::testing::ValuesIn(available_instruction_sets()));

TEST(Distances, ASampleIsNotItsOwnNeighbourButItsDuplicateIs) {
  const Vector radii = stats::neighbourhood_radii(gap_matrix(Vector{{0.0, 0, 1, 5}}), 2);
  EXPECT_EQ(radii, (Vector{{0.5, 0.5, 1, 4.5}}));
  EXPECT_EQ(stats::neighbourhood_radii(stats::MetricSpace::euclidean(Vector{{0.0, 0, 1, 5}}), {3, 1, 0, 2}, 2), radii);
}

TEST(Lineage, BranchesAreMeanDistancesToTheNearestSibling) {
  const stats::Lineage tree{{-1, 0, 1, 1, 0}, {"root", "inner", "a", "b", "c"}, {}};
  const Vector expression{{0.0, 2, 5, 11, 3}};
  EXPECT_TRUE(stats::branch_lengths(tree, expression, {2, 2, 3, 4, 1}).isApprox(Vector{{0, 8.5, 4, 4, 8.5}}));
}

}  // namespace
}  // namespace composcan::test
