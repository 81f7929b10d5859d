#include <gtest/gtest.h>

#include "stats/centring.h"
#include "stats/covariance/mixed_covariance.h"
#include "stats/locus/fold_change.h"
#include "stats/locus/signals.h"
#include "stats/meta/pooled_profile.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

TEST(CredibleSet, HoldsTheBestVariantsAndAllThatTieWithTheLast) {
  // Bayes factors go as 1 / (p log p): the best has 90%, and one more would make 95%.
  const Vector log_p = Vector{{2e-9, 1e-10, 1e-6, 2e-9, std::nan("")}}.array().log();
  const std::vector<stats::CredibleMember> set = stats::credible_set(log_p);
  ASSERT_EQ(set.size(), 3);
  EXPECT_EQ(set[0].variant, 1);
  const auto factor = [](double p) { return -1 / (p * std::log(p)); };
  EXPECT_NEAR(set[0].posterior, factor(1e-10) / (factor(1e-10) + 2 * factor(2e-9) + factor(1e-6)), 1e-12);
}

// Variant 2 is half of each cause, and so has the best p of all when it stands alone.
TEST(Signals, AProxyOfTwoCausesGivesWayToThem) {
  constexpr Index kN = 2000;
  Random random(1);
  Matrix g = random_matrix(kN, 5, random);
  g.col(2) += g.col(0) + g.col(1);
  const Vector y = g.col(0) + g.col(1) + 2 * random_matrix(kN, 1, random);
  const auto log_p = [&](const std::vector<Index>& given) {
    const Matrix basis = stats::orthonormal_basis(g(Eigen::all, given));
    const Eigen::ArrayXd r =
        stats::unit_residuals(g, basis).first.transpose() * stats::residuals_of(y, basis).normalized();
    return Vector(kN / 2.0 * (1 - r.square()).log());
  };
  Index lead = 0;
  log_p({}).minCoeff(&lead);
  ASSERT_EQ(lead, 2);
  const auto distinct = [](Index, const std::vector<Index>&) { return true; };
  std::vector<Index> found = stats::select_signals({log_p, distinct}, lead, std::log(1e-5), 10).others(10);
  std::ranges::sort(found);
  EXPECT_EQ(found, (std::vector<Index>{0, 1}));
}

// A third of the shares are 0, and twins share most of their noise, and their genotypes.
TEST(FoldChange, IntervalsCoverThePlantedFactorAmongRelatives) {
  constexpr Index kN = 400;
  constexpr Index kStudies = 600;
  const double log_fold = std::log(1.7);
  Random random(2);
  const Matrix pair{{1, 0.9}, {0.9, 1}};
  Matrix kinship = Matrix::Zero(kN, kN);
  Matrix noise = random_matrix(kN, kStudies, random);
  Vector g(kN);
  for (Index i = 0; i < kN; i += 2) {
    kinship.block<2, 2>(i, i) = pair;
    noise.row(i + 1) = 0.8 * noise.row(i) + 0.6 * noise.row(i + 1);
    g[i] = g[i + 1] = static_cast<double>(random.below(2) + random.below(2));
  }
  g.array() -= g.mean();
  const Eigen::ArrayXXd odds = ((noise.colwise() + log_fold * g).array() - 1).exp();
  const Matrix shares = (noise.array() > -0.43).select(odds / (1 + odds), 0);

  const stats::Phenotypes none;
  const stats::Traits traits(none, {}, kN);
  const auto coverage = [&](const stats::SharedCovariance& space) {
    const std::vector<stats::RatioEstimate> folds = stats::fold_changes(stats::NullModel(traits, space), shares, g);
    return static_cast<double>(
               std::ranges::count_if(folds, [](const auto& f) { return f.low() < 1.7 && 1.7 < f.high(); })) /
           kStudies;
  };
  EXPECT_NEAR(coverage(stats::dense_covariance(kinship, 0, traits.basis())), 0.95,
              0.027);  // three standard errors
  EXPECT_LT(coverage(stats::independent_samples()), 0.9);
}

// The second study lacks the last lineage, and has other correlations.
TEST(PooledProfile, HoldsItsLevel) {
  constexpr Index kK = 6;
  constexpr int kDraws = 40'000;
  Random random(3);
  std::vector<Matrix> roots{random_matrix(kK, 4, random).rowwise().normalized(),
                            random_matrix(kK, kK, random).rowwise().normalized()};
  roots[1].row(kK - 1).setZero();
  const std::vector<stats::PooledProfile::Study> studies{{3000, roots[0] * roots[0].transpose()},
                                                         {9000, roots[1] * roots[1].transpose()}};
  const stats::PooledProfile profile({studies.data(), &studies[1]});
  int n_small = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    Vector scores = Vector::Zero(kK);
    for (std::size_t s = 0; s < 2; ++s) {
      const Vector t = roots[s] * random_matrix(roots[s].cols(), 1, random);
      scores += t.unaryExpr([&](double own) { return stats::PooledProfile::term(own, studies[s].n); });
    }
    n_small += profile.log_p(scores) < std::log(0.01) ? 1 : 0;
  }
  EXPECT_NEAR(n_small, 400, 60);  // three standard errors
}

}  // namespace
}  // namespace composcan::test
