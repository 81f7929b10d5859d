// The guard of the Cox scan against naive twins, which permute.

#include "stats/survival/score_guard.h"

#include <gtest/gtest.h>

#include "stats/batches/lane_batch.h"
#include "stats/centring.h"
#include "stats/survival/null_cox.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

// Exponential times, censored at even random times around `end`.
stats::Outcomes random_outcomes(Index n_samples, double end, Random& random) {
  stats::Outcomes outcomes;
  for (Index i = 0; i < n_samples; ++i) {
    const double time = -std::log(random.uniform());
    const double censored = 2 * end * random.uniform();
    outcomes.push_back({std::min(time, censored), time < censored});
  }
  return outcomes;
}

// Sorted, over random arrangements of the dosages among the first `n_eligible` samples.
std::vector<double> permuted_scores(const Vector& residuals, const std::vector<double>& carriers, Index n_eligible,
                                    Random& random) {
  constexpr int kDraws = 300'000;
  std::vector<double> pool(residuals.begin(), residuals.begin() + n_eligible);
  std::vector<double> scores(kDraws);
  for (double& score : scores) {
    for (std::size_t k = 0; k < carriers.size(); ++k) {
      std::swap(pool[k], pool[k + random.below(pool.size() - k)]);
      score += carriers[k] * pool[k];
    }
  }
  std::ranges::sort(scores);
  return scores;
}

struct Design {
  double end;
  std::vector<double> carriers;
  bool in_one_stratum = false;
};

class Guard : public ::testing::TestWithParam<Design> {};

TEST_P(Guard, FollowsThePermutationTailOnBothSides) {
  constexpr Index kN = 400;
  Random random(5);
  const Design& design = GetParam();
  const Index n_eligible = design.in_one_stratum ? kN / 4 : kN;
  stats::Outcomes outcomes = random_outcomes(n_eligible, design.end, random);
  for (const stats::Outcome& other : random_outcomes(kN - n_eligible, 0.05, random))
    outcomes.push_back({.time = other.time, .died = other.died, .stratum = 1});
  const Matrix basis = stats::orthonormal_basis(Matrix(kN, 0));
  const Vector residuals = stats::NullCox(outcomes, basis).martingale_residuals();
  Vector dosages = Vector::Zero(kN);
  std::ranges::copy(design.carriers, dosages.begin());
  const Vector r = stats::residuals_of(dosages, basis);
  const stats::ScoreGuard guard(residuals, Vector::Zero(kN), basis, outcomes);
  const std::vector<double> scores = permuted_scores(residuals, design.carriers, n_eligible, random);
  for (const std::size_t rank : {std::size_t{300}, scores.size() - 300}) {
    const double score = scores[rank];
    const auto as_far = std::ranges::count_if(scores, [&](double other) { return std::abs(other) >= std::abs(score); });
    const double twin = std::min(static_cast<double>(as_far), 600.0) / static_cast<double>(scores.size());
    // 300 draws have an error of 6%. In a stratum, the draws are from more people than it has, which lengthens a tail.
    EXPECT_NEAR(guard.log_p(score, 3, {dosages, r, {}}), std::log(twin), design.in_one_stratum ? 0.4 : 0.25) << score;
  }
}

INSTANTIATE_TEST_SUITE_P(Designs, Guard,
                         ::testing::Values(Design{100, std::vector(10, 1.0)}, Design{0.3, std::vector(12, 2.0)},
                                           Design{1, {2, 2, 1.6, 1, 1, 1, 1, 1, 0.9, 0.7, 0.5, 0.5, 0.3, 0.2, 0.1}},
                                           Design{2, std::vector(10, 1.0), true}));

TEST(ExcessVariance, IsTheScoresVarianceOverTheirMeanInformation) {
  constexpr Index kN = 200;
  Random random(6);
  stats::Outcomes outcomes = random_outcomes(kN, 0.5, random);
  for (Index i = 0; i < kN; ++i) {
    outcomes[i].time = std::ceil(20 * outcomes[i].time);
    outcomes[i].stratum = static_cast<int>(i % 2);
    if (i % 3 == 0) outcomes[i].entry = std::floor(outcomes[i].time * random.uniform());
  }
  const Matrix basis = stats::orthonormal_basis(random_matrix(kN, 35, random));
  const stats::NullCox cox(outcomes, basis);
  // Independent genotypes of variance 1 have the same sums as variants of one carrier each.
  const stats::SampleSpace space(basis);
  double squares = 0;
  double information = 0;
  for (Index i = 0; i < kN; ++i) {
    stats::LaneBatch batch(space, 1);
    const Eigen::VectorXf g = Eigen::VectorXf::Unit(kN, i);
    batch.add({g.data(), kN}, 0);
    const stats::NullCox::Scores scores = cox.scores(batch.residuals(), batch.projections());
    squares += scores.score.of[0] * scores.score.of[0];
    information += scores.variance.of[0];
  }
  EXPECT_GT(cox.excess_variance(), 1.15);
  EXPECT_NEAR(cox.excess_variance(), squares / information, 1e-4);
}

}  // namespace
}  // namespace composcan::test
