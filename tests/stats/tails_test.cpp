#include "stats/tails.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <gtest/gtest.h>

#include "stats/centring.h"
#include "stats/distributions/kernel_spectrum.h"
#include "stats/distributions/published_tails.h"
#include "stats/distributions/ratio_tail.h"
#include "stats/loops/cauchy_terms.h"
#include "stats/low_rank.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

// Long doubles reach 1e-4900, far beyond where our series take over.
double log_of(long double p) { return static_cast<double>(std::log(p)); }

TEST(Tails, PearsonFollowsTheGammaLawPastUnderflow) {
  for (const long double skew : {1e-4L, 5e-4L, 0.01L, 0.3L, 2.5L}) {
    for (const long double z : {-0.5L, 0.0L, 3.0L, 12.0L, 120.0L}) {
      const long double shape = 4 / (skew * skew);
      const double expected = log_of(boost::math::gamma_q(shape, shape + z * std::sqrt(shape)));
      EXPECT_NEAR(stats::log_pearson3_tail(static_cast<double>(z), static_cast<double>(skew)), expected,
                  1e-5 * (1 - expected));
    }
  }
  EXPECT_NEAR(stats::log_pearson3_tail(60, -0.2), log_of(std::erfc(60 / std::sqrt(2.0L)) / 2), 1e-9);
  EXPECT_EQ(stats::log_pearson3_tail(-3, 1), 0);
}

TEST(Tails, PearsonTableKeepsItsPromise) {
  for (int i = 0; i < 90; ++i) {
    for (int j = 0; j < 50; ++j) {
      const double z = -3.3 + 0.0971 * i;
      const double skew = -0.02 + 0.0173 * j;
      ASSERT_NEAR(stats::tabulated_log_pearson3_tail(z, skew), stats::log_pearson3_tail(z, skew), 1e-6)
          << z << " " << skew;
    }
  }
}

TEST(Tails, StudentAndBinomialFollowTheBetaLaw) {
  for (const double degrees : {5.0, 310.0, 9000.0}) {
    const stats::StudentTail tail(degrees);
    for (const double t : {0.013, -1.7, 7.99, 60.0}) {
      EXPECT_NEAR(tail.log_p(t), log_of(boost::math::ibeta(degrees / 2.0L, 0.5L, degrees / (degrees + 1.0L * t * t))),
                  1e-7);
    }
  }
  EXPECT_NEAR(stats::log_binomial_tail(2, 3, 0.5), std::log(0.5), 1e-14);
  EXPECT_NEAR(stats::log_binomial_tail(2000, 2000, 0.05), 2000 * std::log(0.05), 1e-8);
  EXPECT_EQ(stats::log_binomial_tail(0, 10, 0.05), 0);
}

// The gamma distribution is in the family, with a kurtosis of 1.5 skew^2.
TEST(Tails, TwoSidedTailFollowsTheNormalAndTheGamma) {
  for (const double z : {2.6, 5.5, 12.0}) {
    EXPECT_NEAR(stats::log_two_sided_tail(z, 0, -0.1), std::log(std::erfc(z / std::sqrt(2))), 1e-9);
    for (const double skew : {0.05, -0.3, 1.0}) {
      const double shape = 4 / (skew * skew);
      const double gap = z * std::sqrt(shape);
      const double p =
          boost::math::gamma_q(shape, shape + gap) + boost::math::gamma_p(shape, std::max(shape - gap, 0.0));
      EXPECT_NEAR(stats::log_two_sided_tail(z, skew, 1.5 * skew * skew), std::log(p), 0.01) << z << " " << skew;
    }
  }
}

TEST(Tails, CauchyTermsOfTheVectorLoopEqualTheTangent) {
  for (const double degrees : {4.0, 300.0, 1e5}) {
    const auto log_p = [=](double rho) { return std::log(boost::math::ibetac(0.5, degrees / 2, rho * rho)); };
    const stats::CauchySeries series = stats::cauchy_series(log_p, std::log(0.01));
    stats::LaneTotals rhos{};
    for (std::size_t lane = 0; lane < stats::kLanes; ++lane)
      rhos.of[lane] = series.largest_correlation * std::pow((static_cast<double>(lane) - 10) / 20.5, 3);
    for (const InstructionSet set : available_instruction_sets()) {
      stats::CauchySums sums{};
      stats::loops_for<stats::LaneLoops>(set).sum_cauchy_terms(&rhos, 1, series, &sums);
      for (std::size_t lane = 0; lane < stats::kLanes; ++lane) {
        const double p = std::min(std::exp(log_p(rhos.of[lane])), 0.999);
        const double term = p < 0.01 ? 0 : std::tan(M_PI * (0.5 - p));
        EXPECT_NEAR(sums.terms.of[lane], term, 2e-5 * (1 + std::abs(term))) << degrees << " " << p;
      }
    }
  }
}

TEST(PublishedTails, FollowTheirFormula) {
  for (const auto& [skew, kurtosis] : {std::pair(0.0, 0.0), {0.3, 0.2}, {0.1, -0.01}}) {
    for (const double x : {0.4, 3.0}) {
      const double z = x + skew * x * x / 2 + kurtosis * x * x * x / 6;
      const double variance = 1 + skew * x + kurtosis * x * x / 3;
      const double exponent =
          x * x / 2 + skew * std::pow(x, 3) / 6 + kurtosis * std::pow(x, 4) / 24 - x * (z - variance * x / 2);
      EXPECT_NEAR(stats::log_skew_kurtosis_tail(z, skew, kurtosis),
                  exponent + std::log(std::erfc(x * std::sqrt(variance / 2)) / 2), 1e-9);
    }
  }
}

// The joint p is a p-value: over correlated normal scores it falls below a level that often.
TEST(PublishedTails, TheJointPHoldsItsLevel) {
  constexpr int kDraws = 100'000;
  Random random(2);
  for (const double rho : {0.0, 0.7}) {
    double below = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
      const double z1 = random.normal();
      const double z2 = rho * z1 + std::sqrt(1 - rho * rho) * random.normal();
      below +=
          stats::log_joint_tail(stats::log_normal_tail(z1), stats::log_normal_tail(z2), rho) < std::log(0.05) ? 1 : 0;
    }
    EXPECT_NEAR(below / kDraws, 0.05, 0.0021) << rho;  // three standard errors
  }
}

TEST(Tails, NormalScoreInvertsTheTail) {
  for (const double z : {-3.0, 0.4, 9.0, 80.0}) EXPECT_NEAR(stats::normal_score(stats::log_normal_tail(z)), z, 1e-9);
}

TEST(Tails, CauchyCombination) {
  const auto combined = [](const std::vector<double>& log_ps) {
    stats::CauchyCombination combination;
    for (const double log_p : log_ps) combination.add(log_p);
    return combination.log_p();
  };
  EXPECT_EQ(combined({-1e-9}), -1e-9);
  EXPECT_NEAR(combined({std::log(0.3), std::log(0.3)}), std::log(0.3), 1e-12);
  EXPECT_NEAR(combined({std::log(0.2), std::log(0.8)}), std::log(0.5), 1e-12);
  EXPECT_NEAR(combined({0, 0}), std::log(0.999), 1e-12);
  EXPECT_NEAR(combined({-25, -0.7}), -25 + std::log(2), 1e-9);
  EXPECT_NEAR(combined({-2000, 0}), -2000 + std::log(2), 1e-9);
  EXPECT_NEAR(combined({-601, -599}), -601 + std::log(2 / (1 + std::exp(-2))), 1e-9);
}

// With k eigenvalues of 1 and the rest 0, q has the law Beta(k / 2, (m - k) / 2).
TEST(RatioTail, EqualsTheBetaLawForAProjection) {
  for (const auto& [k, m] : {std::pair(1, 7), {1, 300}, {3, 40}, {21, 300}, {200, 600}}) {
    stats::Spectrum spectrum(m);
    for (int i = 0; i < k; ++i) spectrum[i].value = 1;
    const stats::RatioTail listed(spectrum);
    const stats::RatioTail grouped({{1, 1.0 * k}, {0, 1.0 * (m - k)}});
    for (const double q : {1e-4, 0.003, 0.03, 0.1, 0.33, 0.6, 0.97}) {
      const double expected = log_of(boost::math::ibetac(k / 2.0L, (m - k) / 2.0L, 1.0L * q));
      EXPECT_NEAR(listed.log_p(q), expected, 1e-4 * (1 - expected)) << k << " of " << m << " at " << q;
      EXPECT_NEAR(grouped.log_p(q), expected, 1e-4 * (1 - expected)) << k << " of " << m << " at " << q;
    }
  }
}

TEST(RatioTail, ATraceMatchedRemainderServesForTheSmallEigenvalues) {
  constexpr Index kSamples = 400;
  Random random(1);
  const Matrix basis = stats::orthonormal_basis(random_matrix(kSamples, 2, random));
  Matrix kernel = stats::gower_matrix(random_distances(kSamples, random), basis);
  const stats::RatioTail whole(stats::residual_spectrum(kernel, basis.cols()));
  const stats::PairSums sums = stats::guard_sums(kernel);
  const stats::RatioTail matched(
      stats::trace_matched_spectrum(kernel, stats::leading_eigenpairs(kernel, 32, 2).values, sums, basis.cols()));
  for (const double times_the_mean : {0.3, 1.0, 4.0, 30.0}) {
    const double q = times_the_mean * kernel.trace() / kSamples;
    EXPECT_NEAR(matched.log_p(q), whole.log_p(q), 1e-3) << times_the_mean;
  }
}

}  // namespace
}  // namespace composcan::test
