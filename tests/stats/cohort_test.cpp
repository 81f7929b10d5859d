#include <numeric>
#include <set>

#include "stats/association/codak.h"
#include "stats/association/distance_correlation.h"
#include "stats/association/permanova.h"
#include "stats/composition/distances.h"
#include "stats/composition/kernels.h"
#include "stats/linear_algebra.h"
#include "stats/survival/cox.h"
#include "stats/survival/svm.h"
#include "support/parallel.h"
#include "tests/stats/naive.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

// The exact p of a statistic of the order of the samples, over all n! orders.
double enumerated_p(Index n, const std::function<double(const std::vector<int>&)>& statistic) {
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  const double observed = statistic(order);
  double count = 0;
  double as_large = 0;
  do {
    ++count;
    as_large += statistic(order) >= observed - 1e-9 ? 1 : 0;
  } while (std::next_permutation(order.begin(), order.end()));
  return as_large / count;
}

class SixSamples : public ::testing::Test {
 protected:
  static constexpr Index kN = 6;
  Random random{3};
  Matrix y = random_matrix(kN, 3, random);
  Vector x = y.col(0) + random_matrix(kN, 1, random);
  stats::TestDesign adjusted{{"x", x, {}}, {{"z", random_matrix(kN, 1, random), {}}}};
  Matrix basis = stats::orthonormal_basis(adjusted.covariates[0].values);
  Matrix m = Matrix::Identity(kN, kN) - basis * basis.transpose();
  Vector e = m * x;
};

TEST_F(SixSamples, PermanovaIsFreedmanAndLanesTestOfTheCoordinates) {
  const auto pseudo_f = [&](const std::vector<int>& order) {
    const Matrix residuals = m * Matrix(m * y)(order, Eigen::all);
    const double explained = (e.normalized().transpose() * residuals).squaredNorm();
    return explained / ((residuals.squaredNorm() - explained) / (kN - 3));
  };
  const stats::AssociationResult result = stats::permanova(stats::euclidean_distances(y), adjusted, {});
  EXPECT_NEAR(result.statistic, pseudo_f({0, 1, 2, 3, 4, 5}), 1e-10);
  EXPECT_DOUBLE_EQ(result.permutations.p, enumerated_p(kN, pseudo_f));
}

TEST_F(SixSamples, CodakRebuildsItsKernelUnderFreedmanLane) {
  for (const stats::CodakKernel kind : {stats::CodakKernel::gower, stats::CodakKernel::laplace}) {
    const auto dcor = [&](const std::vector<int>& order) {
      const Matrix r = m * Matrix(m * y)(order, Eigen::all);
      const Matrix d = stats::euclidean_distances(r);
      const Matrix k = kind == stats::CodakKernel::gower
                           ? Matrix(r * r.transpose())
                           : stats::double_centred((-d / stats::median_distance(d)).array().exp());
      return e.dot(k * e) / (k.norm() * e.squaredNorm());
    };
    const stats::AssociationResult result =
        stats::Codak(stats::euclidean_distances(y), adjusted, kind, stats::Adjustment::freedman_lane).test({});
    EXPECT_NEAR(result.statistic, dcor({0, 1, 2, 3, 4, 5}), 1e-7);
    EXPECT_DOUBLE_EQ(result.permutations.p, enumerated_p(kN, dcor));
  }
}

TEST_F(SixSamples, DistanceCorrelationCountsTiesExactly) {
  const Matrix a = stats::double_centred(stats::euclidean_distances(y));
  for (const stats::Covariate& predictor : {stats::Covariate{"x", Vector{{0.0, 1, 1, 2, 2, 3}}, {}},
                                            {"x", Vector{{0.0, 0, 1, 1, 2, 2}}, {"a", "b", "c"}}}) {
    const Matrix gaps = gap_matrix(predictor.values).cwiseMin(predictor.categorical() ? 1 : 9);
    EXPECT_DOUBLE_EQ(
        stats::distance_correlation(stats::euclidean_distances(y), {predictor}, {}).permutations.p,
        enumerated_p(kN, [&](const std::vector<int>& order) { return a.cwiseProduct(gaps(order, order)).sum(); }));
  }
}

TEST(Permutations, EnumerateEachDistinctArrangementOfWholeSubjectsOnce) {
  const stats::TestDesign design{{"x", Vector{{1.0, 1, 1, 0, 0, 0, 2, 0}}, {}}, {}, {}, {0, 0, 0, 1, 1, 2, 3, 4}};
  std::set<std::vector<double>> seen;
  set_thread_count(1);
  const auto record = [&](std::span<const int> arrangement) {
    const Vector moved = design.predictor.values(arrangement);
    EXPECT_TRUE(moved[0] == moved[2] && moved[3] == moved[4]);
    seen.emplace(moved.begin(), moved.end());
    return moved[0];
  };
  const stats::PermutationResult result =
      stats::permutation_test(stats::permutation_scheme(design).blocks, stats::one_at_a_time(record), {});
  EXPECT_EQ(seen.size(), 20);
  EXPECT_EQ(result.count, 20);
  EXPECT_DOUBLE_EQ(result.p, 0.4);
}

TEST(Permutations, Holm) {
  EXPECT_THAT(stats::holm({0.04, 0.01, 0.03, 0.9}),
              ::testing::Pointwise(::testing::DoubleEq(), {0.09, 0.04, 0.09, 0.9}));
}

TEST(PartialLikelihood, DerivativesMatchDifferencesWithTies) {
  Random random(1);
  const stats::Outcomes outcomes{{9, false}, {7, true}, {7, false}, {7, true},
                                 {7, true},  {4, true}, {0, true},  {0, false}};
  const Vector eta = random_matrix(8, 1, random);
  const Vector direction = random_matrix(8, 1, random);
  stats::PartialLikelihood above(outcomes), below(outcomes), here(outcomes);
  const double slope = (above.evaluate(eta + 1e-6 * direction) - below.evaluate(eta - 1e-6 * direction)) / 2e-6;
  here.evaluate(eta);
  EXPECT_NEAR(here.gradient().dot(direction), slope, 1e-7);
  EXPECT_LT((here.information_times(direction) + (above.gradient() - below.gradient()) / 2e-6).norm(), 1e-7);
  // Efron: three tied deaths among 5 at risk, then one among 6, and one among 8.
  EXPECT_NEAR(here.evaluate(Vector::Zero(8)), -std::log(5.0 * 4 * 3 * 6 * 8), 1e-12);
}

// At the optimum the penalised gradient is 0, and the Laplace term follows from the whole Hessian.
TEST(Cox, KernelFitSolvesItsEquations) {
  constexpr Index kN = 30;
  Random random(2);
  stats::Outcomes outcomes;
  for (Index i = 0; i < kN; ++i) outcomes.push_back({static_cast<double>(kN - i), random.uniform() < 0.7});
  const Matrix x = random_matrix(kN, 2, random);
  const Matrix v = 0.8 * (-stats::euclidean_distances(random_matrix(kN, 3, random))).array().exp();
  const stats::CoxFit fit = stats::fit_cox(outcomes, x, v);
  const Vector eta = x * fit.beta + v * fit.a;
  double log_likelihood = 0;
  Vector gradient = Vector::Zero(kN);
  Matrix w = Matrix::Zero(kN, kN);
  for (Index i = 0; i < kN; ++i) {
    if (!outcomes[i].died) continue;
    Vector shares = Vector::Zero(kN);
    shares.head(i + 1) = eta.head(i + 1).array().exp() / eta.head(i + 1).array().exp().sum();
    log_likelihood += std::log(shares[i]);
    gradient += Vector::Unit(kN, i) - shares;
    w += Matrix(shares.asDiagonal()) - shares * shares.transpose();
  }
  EXPECT_LT((gradient - fit.a).norm() + (x.transpose() * gradient).norm(), 1e-6);
  EXPECT_NEAR(fit.log_likelihood, log_likelihood - fit.a.dot(v * fit.a) / 2, 1e-9);
  EXPECT_NEAR(fit.integrated,
              fit.log_likelihood - stats::LuFactors(Matrix::Identity(kN, kN) + w * v).log_determinant() / 2, 1e-6);
}

TEST(Kernels, ALargeOneLosesItsLeadingNegativeEigenvalues) {
  Random random(5);
  Matrix shares = random_matrix(stats::kLargestWholeKernel + 1, 12, random).array().exp();
  shares.array().colwise() /= shares.rowwise().sum().array();
  Matrix kernel = stats::double_centred(stats::MetricSpace::bray_curtis(shares).all_pairs().array().square() / -2);
  const Vector before = stats::symmetric_eigenvalues(kernel);
  Vector sizes = before.cwiseAbs();
  std::ranges::sort(sizes, std::greater());
  // The last quarter of the eigenpairs that subspace iteration finds are rough.
  const double bound = sizes[stats::kLeadingOfLargeKernel * 3 / 4];
  ASSERT_LT(before.minCoeff(), -2 * bound);
  ASSERT_TRUE(stats::repair_kernel(kernel));
  const Vector after = stats::symmetric_eigenvalues(kernel);
  EXPECT_GT(after.minCoeff(), -bound);
  EXPECT_TRUE(after.tail(12).isApprox(before.tail(12), 1e-6));
}

TEST(Cox, FactorsGiveTheFitOfTheirProduct) {
  constexpr Index kN = 60;
  Random random(4);
  stats::Outcomes outcomes;
  for (Index i = 0; i < kN; ++i) outcomes.push_back({static_cast<double>(kN - i), random.uniform() < 0.7});
  const Matrix x = random_matrix(kN, 2, random);
  Matrix factors = random_matrix(kN, 5, random);
  factors.col(0) += Vector::LinSpaced(kN, -1, 1);
  const stats::KernelCoxFit factored = stats::fit_kernel_cox(outcomes, x, factors);
  const stats::KernelCoxFit whole = stats::fit_kernel_cox(outcomes, x, factors * factors.transpose());
  ASSERT_FALSE(whole.at_lower_bound);
  EXPECT_NEAR(factored.integrated, whole.integrated, 1e-6);
  // The search for the variance stops at 14 bits.
  EXPECT_NEAR(factored.variance / whole.variance, 1, 1e-2);
  EXPECT_LT((factored.residuals - whole.a).norm() + (factored.beta - whole.beta).norm(), 1e-2);
}

// The twin climbs the dual by exact steps along pairs of samples.
TEST(Svm, DecisionsSolveTheDualProblem) {
  constexpr Index kN = 24;
  Random random(3);
  const Matrix features = random_matrix(kN + 6, 3, random) * Vector{{1.0, 50, 0.1}}.asDiagonal();
  std::vector<int> labels;
  stats::Split split;
  for (Index i = 0; i < features.rows(); ++i) {
    labels.push_back(features(i, 0) + random.normal() > 0 ? 1 : 0);
    (i < kN ? split.training : split.test).push_back(i);
  }
  const Matrix training = features.topRows(kN);
  const Vector sds = (training.rowwise() - training.colwise().mean()).colwise().norm() / std::sqrt(kN - 1);
  const Matrix k = (stats::euclidean_distances(features * sds.cwiseInverse().asDiagonal()).array().square() / -3).exp();
  Vector signed_alpha = Vector::Zero(kN);  // from label - 1 to label
  const auto slope = [&](Index i) { return 2 * labels[i] - 1 - k.col(i).head(kN).dot(signed_alpha); };
  for (int step = 0; step < 30'000; ++step) {
    const auto i = static_cast<Index>(random.below(kN));
    const auto j = static_cast<Index>(random.below(kN));
    if (i == j) continue;
    const double low = std::max(labels[i] - 1 - signed_alpha[i], signed_alpha[j] - labels[j]);
    const double high = std::min(labels[i] - signed_alpha[i], signed_alpha[j] - labels[j] + 1);
    const double move = std::min(std::max((slope(i) - slope(j)) / (2 - 2 * k(i, j)), low), high);
    signed_alpha[i] += move;
    signed_alpha[j] -= move;
  }
  Index on_margin = 0;
  (signed_alpha.array().abs() - 0.5).abs().minCoeff(&on_margin);
  const Vector expected = (k.bottomLeftCorner(6, kN) * signed_alpha).array() + slope(on_margin);
  EXPECT_LT((stats::SvmFold(features, split).decisions(labels, 1e-9) - expected).norm(), 1e-5);
}

TEST(Cox, GivesNoEstimateForAnInfiniteCoefficient) {
  const stats::Outcomes outcomes{{5, true}, {4, true}, {3, true}, {2, true}, {1, true}};
  EXPECT_TRUE(std::isnan(stats::fit_cox(outcomes, Vector{{0.0, 0, 0, 1, 1}}).last_hazard_ratio().ratio()));
  EXPECT_THAT(error_of([&] { static_cast<void>(stats::fit_cox(outcomes, Vector::Ones(5))); }),
              ::testing::HasSubstr("constant"));
}

TEST(Concordance, CountsTiedTimesAndTiedRisks) {
  EXPECT_DOUBLE_EQ(stats::concordance({{1, true}, {1, false}, {1, true}, {2, false}}, Vector{{3.0, 3, 0, 1}}), 1.5 / 4);
}

}  // namespace
}  // namespace composcan::test
