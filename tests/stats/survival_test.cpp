// The Cox model's sums against a naive twin, which lists every risk set.

#include <gtest/gtest.h>

#include "stats/batches/lane_batch.h"
#include "stats/linear_algebra.h"
#include "stats/survival/null_cox.h"
#include "support/instruction_set.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

struct Sums {
  double log_likelihood = 0;
  Vector gradient;
  Matrix information;
};

Sums naive_sums(const stats::Outcomes& outcomes, const Vector& eta) {
  const Index n = eta.size();
  Sums sums{0, Vector::Zero(n), Matrix::Zero(n, n)};
  for (Index i = 0; i < n; ++i) {
    const stats::Outcome& own = outcomes[i];
    if (!own.died) continue;
    const auto dies_with = [&](const stats::Outcome& o) {
      return o.died && o.time == own.time && o.stratum == own.stratum;
    };
    const double share = static_cast<double>(std::count_if(outcomes.begin(), outcomes.begin() + i, dies_with)) /
                         static_cast<double>(std::ranges::count_if(outcomes, dies_with));
    Vector risks = Vector::NullaryExpr(n, [&](Index j) {
      const stats::Outcome& o = outcomes[j];
      const bool at_risk = o.stratum == own.stratum && o.entry < own.time && own.time <= o.time;
      return at_risk ? std::exp(eta[j]) * (dies_with(o) ? 1 - share : 1) : 0;
    });
    sums.log_likelihood += eta[i] - std::log(risks.sum());
    risks /= risks.sum();
    sums.gradient += Vector::Unit(n, i) - risks;
    sums.information += Matrix(risks.asDiagonal()) - risks * risks.transpose();
  }
  return sums;
}

// Tied times, delayed entry for half, and three strata, of which the last has no events.
class RiskSets : public ::testing::Test {
 protected:
  static constexpr Index kN = 300;

  RiskSets() {
    for (Index i = 0; i < kN; ++i) {
      const auto time = static_cast<double>(1 + random.below(20));
      const int stratum = i < 10 ? 2 : static_cast<int>(random.below(2));
      outcomes.push_back({.time = time, .died = stratum < 2 && random.uniform() < 0.5, .stratum = stratum});
      if (i % 2 == 0) outcomes.back().entry = std::floor(time * random.uniform());
    }
  }

  Random random{1};
  stats::Outcomes outcomes;
};

TEST_F(RiskSets, TheLikelihoodEqualsItsTwin) {
  const Vector eta = random_matrix(kN, 1, random);
  const Matrix x = random_matrix(kN, 3, random);
  const Sums twin = naive_sums(outcomes, eta);
  stats::PartialLikelihood likelihood(outcomes);
  EXPECT_NEAR(likelihood.evaluate(eta), twin.log_likelihood, 1e-9);
  EXPECT_LT((likelihood.gradient() - twin.gradient).norm(), 1e-10);
  EXPECT_LT((likelihood.information_times(x) - twin.information * x).norm(), 1e-10);
}

TEST_F(RiskSets, TheScoreTestEqualsItsTwinOnEveryInstructionSet) {
  const Matrix x = random_matrix(kN, 2, random);
  const Matrix basis = stats::orthonormal_basis(x);
  const Sums twin = naive_sums(outcomes, x * stats::fit_cox(outcomes, x).beta);
  const Matrix wx = twin.information * x;
  const Matrix left = twin.information - wx * stats::LuFactors(x.transpose() * wx).solve(wx.transpose());
  const stats::NullCox cox(outcomes, basis);
  const stats::SampleSpace space(basis);
  const Eigen::MatrixXf g = random_matrix(kN, stats::kLanes, random).cast<float>();
  for (const InstructionSet set : available_instruction_sets()) {
    stats::LaneBatch batch(space, 1, stats::loops_for<stats::LaneLoops>(set));
    for (const auto variant : g.colwise()) batch.add({variant.data(), kN}, 0);
    const stats::NullCox::Scores scores = cox.scores(batch.residuals(), batch.projections(), set);
    for (Index v = 0; v < g.cols(); ++v) {
      const Vector own = g.col(v).cast<double>();
      // Single precision.
      EXPECT_NEAR(scores.score.of[v], own.dot(twin.gradient), 1e-4);
      EXPECT_NEAR(scores.variance.of[v] / own.dot(left * own), 1, 1e-5);
    }
  }
}

// With 30 deaths at one time among 3,000 people, the deaths among the 5% who are carriers are nearly binomial.
TEST(Saddlepoint, FollowsTheExactTailWhereTheNormalOneIsFarOff) {
  stats::Outcomes outcomes(3000, {1, false});
  for (Index i = 0; i < 30; ++i) outcomes[100 * i].died = true;
  const stats::NullCox cox(outcomes, stats::orthonormal_basis(Matrix(3000, 0)));
  Vector g = Vector::Zero(3000);
  g.head(150).setOnes();
  const double z = (7.5 - 1.5) / std::sqrt(30 * 0.05 * 0.95);  // halfway between 7 and 8 deaths
  const double exact = stats::log_binomial_tail(8, 30, 0.05);
  EXPECT_NEAR(cox.saddlepoint_log_p(z, g), exact, std::log(2));
  EXPECT_LT(stats::log_two_sided_normal_tail(z), exact - std::log(50));
}

TEST(ProportionalHazards, AnEffectThatEndsIsFoundAndALastingOneIsNot) {
  constexpr Index kN = 600;
  for (const bool lasts : {true, false}) {
    Random random(2);
    const Matrix x = random_matrix(kN, 1, random);
    stats::Outcomes outcomes;
    for (Index i = 0; i < kN; ++i) {
      const double time = -std::log(random.uniform()) / std::exp(x(i, 0));
      outcomes.push_back({lasts || time < 0.5 ? time : 0.5 - std::log(random.uniform()), true});
    }
    const double log_p = stats::test_proportional_hazards(outcomes, x, stats::fit_cox(outcomes, x)).last_log_p;
    EXPECT_TRUE(lasts ? log_p > std::log(0.01) : log_p < std::log(1e-6)) << log_p;
  }
}

TEST(Concordance, ComparesOnlyThoseAtRiskTogether) {
  const stats::Outcomes outcomes{{1, true}, {5, false}, {5, false, 2}, {5, false, 0, 1}};
  EXPECT_DOUBLE_EQ(stats::concordance(outcomes, Vector{{1.0, 0, 2, 2}}), 1);
}

}  // namespace
}  // namespace composcan::test
