#include <gtest/gtest.h>

#include "stats/centring.h"
#include "stats/composition/distances.h"
#include "stats/covariance/mixed_covariance.h"
#include "stats/traits/undone_effect.h"
#include "tests/calibration/simulated_scan.h"
#include "tests/stats/naive.h"
#include "tests/stats/naive_scan.h"

namespace composcan::test {
namespace {

// No covariate tells the minority, who vary more and have most of the alleles. 80 false positives are expected.
TEST(AncestryGuard, TheKinshipTellsWhoVariesMore) {
  constexpr Index kN = 300;
  constexpr int kVariants = 8000;
  Random random(1);
  const Vector minority = Vector::NullaryExpr(kN, [](Index i) { return i < kN / 5 ? 1.0 : 0.0; });
  const Vector y = (1 + 2 * minority.array()) * random_matrix(kN, 1, random).array();
  const stats::Phenotypes phenotypes{.lineages = stats::lineage_traits({{"y"}, y.array().exp()})};
  const stats::Traits traits(phenotypes, {}, kN);
  const Matrix kinship = Matrix::Identity(kN, kN) + 0.3 * minority * minority.transpose();
  std::vector<Vector> variants(kVariants);
  for (Vector& g : variants)
    g = stats::residuals_of(draw_genotypes(0.05 + 0.4 * minority.array(), random), stats::orthonormal_basis(minority));
  for (Vector& g : variants) g = (g.array() + 1.2).min(2).max(0);

  const stats::TestSuite suite(traits, {stats::test_kinds({"effects"})},
                               stats::dense_covariance(kinship, 0, traits.basis()));
  int n_guarded = 0;
  int n_unguarded = 0;
  for (const ValuesByColumn& row : scanned(suite, variants)) {
    n_guarded += row.at("effect_p.y") < std::log(0.01) ? 1 : 0;
    n_unguarded += std::abs(row.at("effect.y") / row.at("effect_se.y")) > 2.59 ? 1 : 0;
  }
  EXPECT_GT(n_unguarded, 240);
  EXPECT_LT(n_guarded, 120);
  EXPECT_GT(n_guarded, 40);
}

// The groups differ in one population only. 30 false positives are expected.
TEST(InteractionTest, AGroupEffectThatFollowsAncestryIsNone) {
  constexpr Index kN = 300;
  Random random(3);
  const Vector population = Vector::NullaryExpr(kN, [](Index i) { return i < kN / 2 ? 1.0 : 0.0; });
  const Vector group = Vector::NullaryExpr(kN, [](Index i) { return static_cast<double>(i % 2); });
  Matrix logs = random_matrix(kN, 3, random);
  logs.col(0) += 3 * population.cwiseProduct(group);
  stats::Phenotypes phenotypes{.lineages = stats::lineage_traits({{"a", "b", "c"}, logs.array().exp()}),
                               .interaction = group};
  phenotypes.distances.add("d", {stats::euclidean_distances(logs)});
  const stats::Traits traits(phenotypes, {{"group", group, {}}, {"population", population, {}}}, kN);
  std::vector<Vector> variants(3000);
  for (Vector& g : variants) g = draw_genotypes(0.2 + 0.4 * population.array(), random);
  const std::vector<ValuesByColumn> rows =
      scanned(stats::TestSuite(traits, {stats::test_kinds({"interaction"})}), variants);
  EXPECT_LT(std::ranges::count_if(rows, [](const auto& row) { return row.at("interaction_p") < std::log(0.01); }), 45);
}

// Half of the people vary three times as much as the others.
class UndoneEffect : public ::testing::Test {
 protected:
  static constexpr Index kN = 1200;
  static constexpr Index kTypes = 6;

  [[nodiscard]] Matrix shares_with(const Vector& log_folds) const {
    Matrix shares = baseline;
    shares.col(1).array() *= log_folds.array().exp();
    return shares.array().colwise() / shares.rowwise().sum().array();
  }

  [[nodiscard]] double interaction_log_p(const Matrix& shares, bool undoes) const {
    stats::Phenotypes phenotypes{.lineages = stats::lineage_traits({{"a", "b", "c", "d", "e", "f"}, shares}),
                                 .interaction = group};
    phenotypes.distances.add("d", {stats::euclidean_distances(shares.cwiseSqrt()), shares.cwiseSqrt()});
    if (undoes) phenotypes.shares = {shares, std::vector<Index>(kTypes, -1)};
    const stats::Traits traits(phenotypes, {{"group", group, {}}}, kN);
    return scanned(stats::TestSuite(traits, {stats::test_kinds({"interaction"})}), {g})[0].at("interaction_p");
  }

  Random random{2};
  Vector group = Vector::NullaryExpr(kN, [](Index i) { return static_cast<double>(i % 2); });
  Vector g = draw_genotypes(Vector::Constant(kN, 0.4), random);
  Matrix baseline =
      ((0.3 + 0.6 * group.array()).matrix().asDiagonal() * random_matrix(kN, kTypes, random)).array().exp();
};

TEST_F(UndoneEffect, GivesTheSameSharesWhateverTheFoldChange) {
  for (Index i = 0; i < kN; i += 3) baseline(i, 1) = 0;
  const Vector centred = g.array() - g.mean();
  const Vector r = stats::residuals_of(centred, stats::orthonormal_basis(group));
  const Matrix undone = stats::without_fold_changes(shares_with(1.5 * centred), centred, r);
  EXPECT_LT((undone - stats::without_fold_changes(shares_with(0 * centred), centred, r)).cwiseAbs().maxCoeff(), 2e-3);
  EXPECT_EQ((undone.array() == 0).count(), kN / 3);
  EXPECT_LT((undone.rowwise().sum().array() - 1).abs().maxCoeff(), 1e-12);
}

TEST_F(UndoneEffect, OneFoldChangeInBothGroupsIsNoInteraction) {
  const Matrix shares = shares_with(1.2 * g);
  EXPECT_LT(interaction_log_p(shares, false), std::log(1e-3));
  EXPECT_GT(interaction_log_p(shares, true), std::log(0.01));
}

TEST_F(UndoneEffect, NorIsItOneWhereSmallSharesGoUnseen) {
  Matrix shares = (shares_with(0.5 * g).array() - 0.12).max(0);
  shares.array().colwise() /= shares.rowwise().sum().eval().array();
  EXPECT_LT(interaction_log_p(shares, false), std::log(1e-3));
  EXPECT_GT(interaction_log_p(shares, true), std::log(0.01));
}

TEST_F(UndoneEffect, AFoldChangeInOneGroupIsAnInteraction) {
  EXPECT_LT(interaction_log_p(shares_with(0.7 * g.cwiseProduct(group)), true), std::log(1e-10));
}

}  // namespace
}  // namespace composcan::test
