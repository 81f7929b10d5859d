// Each test of a variant against its naive twin. Single precision leaves about 1e-5 of a statistic, and the tables of
// the tails 1e-4 of log p.

#include <gmock/gmock.h>

#include "io/results/column_names.h"
#include "stats/composition/distances.h"
#include "stats/distributions/kernel_spectrum.h"
#include "stats/distributions/permutation_moments.h"
#include "stats/normal_scores.h"
#include "stats/tails.h"
#include "stats/traits/adjusted_distance.h"
#include "tests/stats/naive.h"
#include "tests/stats/naive_scan.h"

namespace composcan::test {
namespace {

// A minority differs in spread and in allele frequencies, one type is mostly 0, and the variants range from null to
// strong: so every guard gets its turn.
class ScanStatistics : public ::testing::Test {
 protected:
  static constexpr Index kN = 90;
  static constexpr Index kTypes = 7;

  ScanStatistics() {
    logs = (1 + 1.5 * minority.array()).matrix().asDiagonal() * random_matrix(kN, kTypes, random);
    NamedColumns shares{{"a", "b", "c", "d", "e", "f", "g"}, logs.array().exp()};
    for (Index i = 0; i < kN; ++i) shares.values(i, 0) *= i % 3 == 0 ? 1 : 0;
    shares.values.array().colwise() /= shares.values.rowwise().sum().eval().array();
    scores = shares.values;
    for (auto column : scores.colwise()) column = naive_normal_scores(column);
    distances = stats::euclidean_distances(logs);
    distances /= distances.maxCoeff();
    phenotypes = {
        .lineages = stats::lineage_traits(shares), .log_ratios = {shares.names, logs}, .interaction = minority};
    phenotypes.distances.add("d", {distances});
    for (int v = 0; v < 70; ++v) {
      const Vector pull =
          0.03 * v * (v % 5 == 4 ? scores.col(v % kTypes).cwiseProduct(minority) : Vector(scores.col(v % kTypes)));
      const Vector liability = pull + random_matrix(kN, 1, random) + (v % 3 - 1) * minority;
      variants.emplace_back((liability.array() > (v % 2 == 0 ? 0.3 : 1.6)).cast<double>() +
                            (liability.array() > 2.2).cast<double>());
    }
  }

  std::vector<ValuesByColumn> rows(const std::vector<std::string>& tests) {
    const stats::Traits traits(phenotypes, covariates, kN);
    return scanned(stats::TestSuite(traits, {stats::test_kinds(tests)}), variants);
  }

  // The guard for unequal variances is rough above 1e-4, where it promises 5% of p.
  void expect_kernel_test(const std::string& test, const std::string& column, const Matrix& kernel) {
    const std::vector<ValuesByColumn> actual = rows({test});
    std::array<int, 3> wins{};
    for (std::size_t v = 0; v < variants.size(); ++v) {
      const std::array<double, 3> log_ps = naive.kernel_log_ps(kernel, variants[v]);
      const std::size_t winner = log_ps[0] < std::log(0.01) ? std::ranges::max_element(log_ps) - log_ps.begin() : 0;
      EXPECT_NEAR(actual[v].at(column), log_ps[winner],
                  winner == 2 && log_ps[0] > std::log(1e-4) ? 0.05 : 3e-4 * (1 - log_ps[winner]))
          << v;
      ++wins[winner];
    }
    EXPECT_THAT(wins, ::testing::Each(::testing::Gt(1)));
  }

  Random random{1};
  Vector minority = Vector::NullaryExpr(kN, [](Index i) { return i < kN / 4 ? 1.0 : 0.0; });
  Vector age = random_matrix(kN, 1, random);
  std::vector<stats::Covariate> covariates{{"minority", minority, {}}, {"age", age, {}}};
  NaiveScan naive{(Matrix(kN, 3) << Vector::Ones(kN), minority, age).finished()};
  Matrix logs, scores, distances;
  stats::Phenotypes phenotypes;
  std::vector<Vector> variants;
};

TEST_F(ScanStatistics, Distance) {
  const Matrix a = naive.adjusted(distances);
  EXPECT_LT((stats::Traits(phenotypes, covariates, kN).adjusted_distance(0) - a).norm(), 1e-10 * a.norm());
  for (const double bar : {0.0, 0.3, 0.6})
    variants.emplace_back(
        (a.rowwise().sum().cwiseProduct(minority).array() > bar * a.rowwise().sum().maxCoeff()).cast<double>());
  const std::vector<ValuesByColumn> actual = rows({"distance"});
  int n_guarded = 0;
  const stats::PermutationMoments moments(naive_pair_sums(a), kN);
  for (std::size_t v = 0; v < variants.size(); ++v) {
    const Matrix b = naive_centred(gap_matrix(variants[v]));
    const stats::NullShape null = moments.shape(naive_pair_sums(b));
    const double z = a.cwiseProduct(b).sum() / 2 / null.sd;
    EXPECT_NEAR(actual[v].at("distance_z"), z, 1e-4);
    const double inflation =
        stats::log_pearson3_tail(z, null.skew) < std::log(0.01) ? naive.distance_inflation(a, variants[v]) : 1;
    EXPECT_NEAR(actual[v].at("distance_p"), stats::log_pearson3_tail(z / std::sqrt(inflation), null.skew), 3e-4);
    n_guarded += inflation > 1 ? 1 : 0;
  }
  EXPECT_GT(n_guarded, 0);
}

TEST_F(ScanStatistics, KernelAndItsGuards) { expect_kernel_test("kernel", "kernel_p", naive.gower(distances)); }

TEST_F(ScanStatistics, ProfileAndItsGuards) {
  const Matrix y = naive.profile(scores);
  expect_kernel_test("profile", "profile_p", y * y.transpose());
}

TEST_F(ScanStatistics, ProfileOfABareMatrix) {
  phenotypes.lineages = {};
  Matrix stand_ins = naive_axes(naive.gower(distances));
  for (auto column : stand_ins.colwise()) column = naive_normal_scores(column);
  const Matrix y = naive.profile(stand_ins);
  expect_kernel_test("profile", "profile_p", y * y.transpose());
}

TEST_F(ScanStatistics, CoordinatesGiveTheAxesOfTheirMatrix) {
  const Matrix expected = naive_axes(naive.gower(distances));
  phenotypes.distances = {};
  phenotypes.distances.add("d", {stats::euclidean_distances(logs), logs});
  EXPECT_LT((stats::Traits(phenotypes, covariates, kN).axes(0).cwiseAbs() - expected.cwiseAbs()).norm(), 1e-9);
}

TEST_F(ScanStatistics, Spread) {
  const Vector trait =
      naive_normal_scores(naive.gower(distances).diagonal().cwiseQuotient(naive.residualiser.diagonal()));
  variants.emplace_back((trait.array() > 1).cast<double>());
  const std::vector<ValuesByColumn> actual = rows({"spread"});
  for (std::size_t v = 0; v < variants.size(); ++v) {
    const NaiveScan::Fit fit = naive.regress(trait, variants[v]);
    EXPECT_NEAR(actual[v].at("spread_beta"), fit.beta, 1e-4 * fit.se);
    EXPECT_NEAR(actual[v].at("spread_se"), fit.se, 1e-5 * fit.se);
    EXPECT_NEAR(actual[v].at("spread_p"), fit.guarded_log_p, 2e-4);
  }
}

TEST_F(ScanStatistics, LineagesEffectsAndCellTypes) {
  const std::vector<ValuesByColumn> actual = rows({"lineages", "effects", "cell-types"});
  int n_raised = 0;
  for (std::size_t v = 0; v < variants.size(); ++v) {
    std::vector<double> log_ps;
    for (Index k = 0; k < kTypes; ++k) {
      const std::string& name = phenotypes.lineages.names[k];
      const NaiveScan::Fit fit = naive.regress(scores.col(k), variants[v]);
      EXPECT_NEAR(actual[v].at("effect." + name), fit.beta, 1e-4 * fit.se);
      EXPECT_NEAR(actual[v].at("effect_se." + name), fit.se, 1e-5 * fit.se);
      EXPECT_NEAR(actual[v].at("effect_p." + name), fit.guarded_log_p, 2e-4);
      EXPECT_NEAR(actual[v].at("p." + name), naive.regress(logs.col(k), variants[v]).guarded_log_p, 2e-4);
      log_ps.push_back(fit.guarded_log_p);
      n_raised += fit.guarded_log_p > fit.log_p + 0.1 ? 1 : 0;
    }
    EXPECT_NEAR(actual[v].at("lineage_p"), naive_log_cauchy(log_ps), 3e-4);
    EXPECT_EQ(actual[v].at("lineage"), std::ranges::min_element(log_ps) - log_ps.begin());
    EXPECT_EQ(actual[v].at("p_value"), actual[v].at("lineage_p"));
  }
  EXPECT_GT(n_raised, 10);
}

// Below 0.01 the saddlepoint approximation is within 10% of p. Above it, p rests on three moments of M's diagonal.
TEST_F(ScanStatistics, Interaction) {
  const Matrix axes = naive_axes(naive.gower(distances));
  for (const Vector& e : {minority, age}) {
    phenotypes.interaction = e;
    for (int v = 0; v < 6; ++v) {
      const Vector liability =
          0.4 * v * scores.col(v).cwiseProduct((e.array() - e.mean()).sign().matrix()) + random_matrix(kN, 1, random);
      variants[v] = (liability.array() > -0.5).cast<double>() + (liability.array() > 0.5).cast<double>();
    }
    const std::vector<ValuesByColumn> actual = rows({"interaction"});
    int n_small = 0;
    for (std::size_t v = 0; v < 12; v += v < 6 ? 1 : 5) {
      const Vector product = (naive.residualiser * variants[v]).cwiseProduct(e);
      const double expected = naive_log_cauchy(
          {naive.interaction_log_p(axes, variants[v], variants[v].cwiseAbs2(), product),
           naive.interaction_log_p(naive.profile(scores), variants[v], variants[v].cwiseAbs2(), product)});
      n_small += expected < std::log(0.01) ? 1 : 0;
      EXPECT_NEAR(actual[v].at("interaction_p"), expected, expected < std::log(0.01) ? 0.1 : 0.5) << v;
    }
    EXPECT_GT(n_small, 1);
  }
}

TEST_F(ScanStatistics, EachKindOfTestWeighsTheSameInTheCombinedP) {
  phenotypes.distances.add("other", {stats::euclidean_distances(logs.leftCols(3))});
  for (const ValuesByColumn& row : rows({"kernel", "profile", "cell-types", "interaction"})) {
    const double kernels = naive_log_cauchy({row.at("kernel_p.d"), row.at("kernel_p.other")});
    EXPECT_NEAR(row.at("p_value"), naive_log_cauchy({kernels, row.at("profile_p")}), 1e-6);
  }
}

// Both estimate the same tail. The guards can only raise the test's own p, and splitting errs by up to a third.
TEST_F(ScanStatistics, EveryColumnHasAPermutationP) {
  const Vector liability = 0.8 * scores.col(2) + 0.2 * scores.col(2).cwiseProduct(age) + random_matrix(kN, 1, random);
  variants = {(liability.array() > -0.5).cast<double>() + (liability.array() > 0.5).cast<double>()};
  phenotypes.interaction = age;
  const stats::Traits traits(phenotypes, {{"age", age, {}}}, kN);
  const stats::TestSuite suite(
      traits, {stats::test_kinds({"distance", "kernel", "interaction", "spread", "profile", "lineages", "effects"})});
  const ValuesByColumn row = scanned(suite, variants)[0];
  EXPECT_LT(row.at("lineage_p"), std::log(1e-3));
  for (const stats::TestSuite::Column& column : suite.columns()) {
    if (column.kind != ColumnKind::p_value || column.owner == nullptr) continue;
    const stats::Permuter permuter = column.owner->test->permuter(column.slot - column.owner->slot);
    EXPECT_NEAR(std::log(permuter(variants[0].array() - variants[0].mean(), {Random(1)})), row.at(column.name), 0.8)
        << column.name;
  }
}

TEST_F(ScanStatistics, AMergedFileSpellsOutTheKindsOfItsColumns) {
  phenotypes.distances.add("other", {stats::euclidean_distances(logs.leftCols(3))});
  phenotypes.interaction = age;
  const stats::Traits traits(phenotypes, covariates, kN);
  stats::TestPlan plan{stats::test_kinds()};
  std::erase_if(plan.kinds, [](const stats::TestKind* kind) {
    return kind->input == stats::TestKind::Input::outcomes || kind->takes_hard_calls;
  });
  const stats::TestSuite suite(traits, plan);
  const std::vector<ResultColumn> columns(suite.columns().begin(), suite.columns().end());
  const std::vector<ResultColumn> spelt = io::columns_from_names(io::names_of(columns));
  for (std::size_t c = 0; c < columns.size(); ++c) {
    ResultColumn own = columns[c];
    if (own.trait.empty()) own.trait = spelt[c].trait;
    EXPECT_TRUE(own.kind == ColumnKind::other || spelt[c].test.empty() ? spelt[c].kind == own.kind : spelt[c] == own)
        << own.name;
  }
}

TEST(LineageTraits, RareConstantAndRepeatedSharesAreNotTested) {
  Random random(2);
  const Vector x = random_matrix(50, 1, random).array().exp();
  const Vector in_a_fifth = Vector::NullaryExpr(50, [&](Index i) { return i < 10 ? x[i] : 0; });
  const Vector rare = Vector::NullaryExpr(50, [&](Index i) { return i < 9 ? x[i] : 0; });
  const Vector one = (x.array() + 0.3) / 3 / (x.array() / 3 + 0.1);  // up to rounding
  const stats::LineageTraits traits =
      stats::lineage_traits({{"x", "mirror", "rare", "one", "fifth"},
                             (Matrix(50, 5) << x, x.cwiseInverse(), rare, one, in_a_fifth).finished()});
  EXPECT_THAT(traits.names, ::testing::ElementsAre("x", "fifth", "mirror"));
  EXPECT_EQ(traits.n_tested, 2);
  EXPECT_LT((traits.values.col(1) - naive_normal_scores(in_a_fifth)).norm(), 1e-12);
}

TEST(LineageTraits, TheMostPrevalentAreKept) {
  Random random(3);
  NamedColumns shares{{}, random_matrix(40, 600, random).array().exp()};
  for (Index k = 0; k < 600; ++k) shares.names.push_back(std::to_string(k));
  shares.values.topLeftCorner(3, 88).setZero();
  const stats::LineageTraits traits = stats::lineage_traits(shares);
  EXPECT_EQ(traits.n_tested, 512);
  EXPECT_EQ(traits.names.front(), "88");
}

TEST(GuardSums, OfFactorsEqualThoseOfTheirKernel) {
  Random random(4);
  Matrix y = random_matrix(40, 5, random).array().exp();
  y.rowwise() -= y.colwise().mean().eval();
  Matrix k = -y * y.transpose();
  k.diagonal().setZero();
  expect_close(stats::guard_sums_of_factors(y), naive_pair_sums(k), 1e-10);
}

}  // namespace
}  // namespace composcan::test
