#include <gtest/gtest.h>

#include "stats/batches/gap_statistic.h"
#include "stats/batches/lane_batch.h"
#include "stats/distributions/permutation_moments.h"
#include "stats/traits/adjusted_distance.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

using stats::VariantBatch;

// Single precision leaves about 1e-7 of a sum's terms, and 16-bit sort keys about 1e-5 of the gap sums.
class LaneLoops : public ::testing::TestWithParam<std::tuple<InstructionSet, Index>> {
 protected:
  static constexpr std::size_t kVariants = 37;

  LaneLoops() {
    for (std::size_t v = 0; v < kVariants; ++v) {
      const Vector g = random_dosages(n, v % 2 == 1, random);
      const Eigen::VectorXf narrow = g.cast<float>();
      batch.add({narrow.data(), static_cast<std::size_t>(n)}, static_cast<float>(g.mean()));
      dosages.push_back(g);
    }
  }

  const stats::LaneLoops& loops = stats::loops_for<stats::LaneLoops>(std::get<0>(GetParam()));
  Index n = std::get<1>(GetParam());
  Random random{1};
  stats::SampleSpace space{stats::orthonormal_basis(random_matrix(n, 4, random))};
  stats::LaneBatch batch{space, 2, loops};
  std::vector<Vector> dosages;
  std::vector<std::size_t> checked{0, 15, 31, 32, 35};
};

TEST_P(LaneLoops, SumGapsAgainstAMatrix) {
  const Matrix a = naive_centred(random_distances(n, random));
  stats::GapStatistic(a).compute(batch);
  for (const std::size_t v : checked) {
    EXPECT_NEAR(VariantBatch::at(batch.totals(), v), a.cwiseProduct(gap_matrix(dosages[v])).sum() / 2, 2e-5 * a.norm());
  }
}

TEST_P(LaneLoops, SumGapPowersFromSortedDosages) {
  const stats::PermutationMoments moments(stats::pair_sums(random_distances(n, random)), static_cast<double>(n));
  for (const std::size_t v : checked) {
    const stats::NullShape expected = moments.shape(naive_pair_sums(naive_centred(gap_matrix(dosages[v]))));
    const stats::NullShape actual = moments.shape(batch.centred_gap_sums(v));
    EXPECT_NEAR(actual.sd / expected.sd, 1, 2e-5);
    EXPECT_NEAR(actual.skew, expected.skew, 5e-5);
  }
}

TEST_P(LaneLoops, RegressAndSumProducts) {
  const Matrix k = random_distances(n, random) + Matrix::Identity(n, n);
  loops.sum_products(stats::pack_triangle(k).data(), batch.n_padded(), batch.residuals(), 2, batch.totals().data());
  for (const std::size_t v : checked) {
    const Vector r = dosages[v] - space.basis * (space.basis.transpose() * dosages[v]);
    EXPECT_LT((batch.residual(v) - r).norm(), 1e-6 * r.norm());
    EXPECT_NEAR(batch.residual_squares(v) / r.squaredNorm(), 1, 1e-6);
    EXPECT_NEAR(2 * VariantBatch::at(batch.totals(), v), r.dot(k * r), 1e-5 * k.norm());
  }
}

TEST_P(LaneLoops, SummariseAroundMissingCalls) {
  const Vector called = dosages[1].segment(1, n - 2);
  Eigen::VectorXf g = dosages[1].cast<float>();
  g[0] = g[n - 1] = std::nanf("");
  const stats::DosageSummary summary = loops.summarise(g.data(), n);
  EXPECT_EQ(summary.n_called, n - 2);
  EXPECT_NEAR(summary.sum / called.sum(), 1, 1e-6);
  EXPECT_NEAR(summary.squares / (called.array() - called.mean()).square().sum(), 1, 1e-5);
  EXPECT_EQ(summary.lowest, called.minCoeff());
  EXPECT_EQ(summary.highest, called.maxCoeff());
}

// The sizes fall short of, on and beyond the padding and the tile.
INSTANTIATE_TEST_SUITE_P(EverySet, LaneLoops,
                         ::testing::Combine(::testing::ValuesIn(available_instruction_sets()),
                                            ::testing::Values(11, 64, 275)));

}  // namespace
}  // namespace composcan::test
