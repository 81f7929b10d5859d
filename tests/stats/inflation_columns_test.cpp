#include <gtest/gtest.h>

#include "stats/centring.h"
#include "tests/calibration/simulated_scan.h"
#include "tests/stats/naive.h"
#include "tests/stats/naive_scan.h"

namespace composcan::test {
namespace {

// With one covariate of two groups, the fitted variances are each group's mean square.
TEST(InflationColumns, AreTheVarianceOfTheScoresWithinGroupsOverThatAmongAll) {
  constexpr Index kN = 200;
  Random random(1);
  const Vector minority = Vector::NullaryExpr(kN, [](Index i) { return i < kN / 5 ? 1.0 : 0.0; });
  const Matrix shares = ((1 + 2 * minority.array()).matrix().asDiagonal() * random_matrix(kN, 3, random)).array().exp();
  const Vector g = draw_genotypes(0.05 + 0.4 * minority.array(), random);
  for (const bool large : {false, true}) {
    const stats::Phenotypes phenotypes{.lineages = stats::lineage_traits({{"a", "b", "c"}, shares}), .large = large};
    const stats::Traits traits(phenotypes, {{"minority", minority, {}}}, kN);
    const Vector squares = stats::residuals_of(g, traits.basis()).cwiseAbs2();
    const auto twin = [&](const Matrix& y) {
      return (squares.head(kN / 5).mean() * y.topRows(kN / 5).squaredNorm() +
              squares.tail(4 * kN / 5).mean() * y.bottomRows(4 * kN / 5).squaredNorm()) /
             (squares.mean() * y.squaredNorm());
    };
    const ValuesByColumn row = scanned(stats::TestSuite(traits, {stats::test_kinds({"effects"})}), {g})[0];
    EXPECT_GT(row.at("lineage_inflation"), 1.3);
    // Single precision.
    EXPECT_NEAR(row.at("lineage_inflation"),
                twin(stats::unit_residuals(phenotypes.lineages.values, traits.basis()).first), 1e-4);
    EXPECT_NEAR(row.at("profile_inflation"), twin(traits.profile().columns()), 1e-4);
  }
}

}  // namespace
}  // namespace composcan::test
