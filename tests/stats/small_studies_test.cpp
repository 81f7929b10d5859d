// The tests of several studies' slopes against naive twins, which have the people's data.

#include "stats/meta/small_studies.h"

#include <gtest/gtest.h>

#include "stats/tails.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

class SmallStudies : public ::testing::Test {
 protected:
  SmallStudies() {
    Random random(4);
    for (const auto& [n, effect] : {std::pair(25, 1.2), {40, 0.1}, {300, 0.3}}) {
      Vector g = random_dosages(n, false, random);
      Vector y = effect * g + random_matrix(n, 1, random);
      g.array() -= g.mean();
      y.array() -= y.mean();
      const double slope = g.dot(y) / g.squaredNorm();
      const double se = (y - slope * g).norm() / g.norm() / std::sqrt(n - 2);
      slopes.push_back({slope, se, static_cast<double>(n)});
      exact_log_ps.push_back(stats::StudentTail(n - 2).log_p(slope / se));
      // The slope's standard deviation over permutations.
      permuted_sds.push_back(y.norm() / g.norm() / std::sqrt(n - 1));
    }
  }

  [[nodiscard]] double twin_heterogeneity() const {
    double q = 0;
    double weights = 0;
    for (std::size_t s = 0; s < slopes.size(); ++s) {
      weights += std::pow(permuted_sds[s], -2);
      for (std::size_t other = 0; other < s; ++other)
        q += std::pow((slopes[s].effect - slopes[other].effect) / permuted_sds[s] / permuted_sds[other], 2);
    }
    return -q / weights / 2;  // the log tail of two degrees of freedom
  }

  std::vector<stats::StudySlope> slopes;
  std::vector<double> exact_log_ps;
  std::vector<double> permuted_sds;
};

TEST_F(SmallStudies, ThePooledTestSumsExactNormalScores) {
  double sum = 0;
  double squares = 0;
  for (std::size_t s = 0; s < slopes.size(); ++s) {
    sum += std::copysign(stats::normal_score(exact_log_ps[s] - std::log(2)), slopes[s].effect) / permuted_sds[s];
    squares += std::pow(permuted_sds[s], -2);
  }
  // Wallace's formula is within 0.001 of each score.
  EXPECT_NEAR(stats::guarded_pooled_log_p(slopes), stats::log_two_sided_normal_tail(sum / std::sqrt(squares)), 0.005);
}

TEST_F(SmallStudies, HeterogeneityUsesPermutationVariances) {
  EXPECT_NEAR(stats::heterogeneity_log_p(slopes), twin_heterogeneity(), 1e-9);
  EXPECT_TRUE(std::isnan(stats::heterogeneity_log_p({slopes.data(), 1})));
}

TEST_F(SmallStudies, AGuardedPCountsOnceBesideTheInflation) {
  permuted_sds[0] *= 2;
  slopes[0].inflation = 4;
  EXPECT_NEAR(stats::heterogeneity_log_p(slopes), twin_heterogeneity(), 1e-9);
  slopes[0].log_p = stats::log_two_sided_normal_tail(stats::normal_score(exact_log_ps[0] - std::log(2)) / 2);
  for (const double inflation : {4.0, 1.0}) {
    slopes[0].inflation = inflation;
    EXPECT_NEAR(stats::heterogeneity_log_p(slopes), twin_heterogeneity(), 0.002);
  }
}

}  // namespace
}  // namespace composcan::test
