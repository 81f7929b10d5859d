// The mixed model against a twin that inverts each trait's covariance V. Our eigenvectors have single precision.

#include <gmock/gmock.h>

#include "stats/composition/distances.h"
#include "stats/covariance/mixed_covariance.h"
#include "stats/distributions/permutation_moments.h"
#include "stats/distributions/ratio_tail.h"
#include "stats/kinship/close_pairs.h"
#include "stats/kinship/components.h"
#include "stats/kinship/panel_kinship.h"
#include "stats/tails.h"
#include "tests/stats/naive.h"
#include "tests/stats/naive_scan.h"

namespace composcan::test {
namespace {

Matrix inverse(const Matrix& m) { return stats::LuFactors(m).solve(Matrix::Identity(m.rows(), m.rows())); }

// Families of four, whose members share most of their alleles. A few calls are missing.
class MixedModel : public ::testing::Test {
 protected:
  static constexpr Index kN = 60;
  static constexpr double kAlpha = 0.3;

  MixedModel() {
    for (Index v = 0; v < genotypes.cols(); ++v) {
      for (Index i = 0; i < kN; ++i)
        genotypes(i, v) = i % 4 != 0 && random.uniform() < 0.9 ? genotypes(i - 1, v)
                                                               : static_cast<double>(random.below(2) + random.below(2));
      if (v % 7 == 0) genotypes(v % kN, v) = std::nan("");
      const Eigen::VectorXf narrow = genotypes.col(v).cast<float>();
      panel.add(std::to_string(1 + v % 3), panel.encode({narrow.data(), kN}));
    }
    const Matrix phi = naive_kinship(1);
    const Vector roots = phi.diagonal().cwiseSqrt();
    kinship = (1 - kAlpha) * phi + kAlpha * phi.cwiseAbs2().cwiseQuotient(roots * roots.transpose());
    const Matrix inherited = kinship * random_matrix(kN, 3, random);
    logs = inherited * Vector{{0.0, 0.3, 1.0}}.asDiagonal() + random_matrix(kN, 3, random);
    phenotypes = {.lineages = stats::lineage_traits({{"a", "b", "c"}, logs.array().exp()}), .interaction = age};
    phenotypes.distances.add("d", {stats::euclidean_distances(logs)});
    for (Index v = 1; v < 70; ++v) {
      if (v % 7 != 0) variants.emplace_back(genotypes.col(v));
    }
  }

  // Without the variants whose number leaves this remainder by 3.
  [[nodiscard]] Matrix naive_kinship(Index left_out) const {
    Matrix sum = Matrix::Zero(kN, kN);
    double count = 0;
    for (Index v = 0; v < genotypes.cols(); ++v) {
      if (v % 3 == left_out) continue;
      const auto g = genotypes.col(v).array();
      const double f = g.isNaN().select(0, g).sum() / static_cast<double>(2 * (kN - g.isNaN().count()));
      const Vector z = g.isNaN().select(0, (g - 2 * f) / std::sqrt(2 * f * (1 - f)));
      sum += z * z.transpose();
      ++count;
    }
    return sum / count;
  }

  // P = V^-1 - V^-1 X (X' V^-1 X)^-1 X' V^-1, and the restricted log-likelihood of y.
  [[nodiscard]] std::pair<Matrix, double> precision_at(double h2, const Vector& y) const {
    const double scale = naive.degrees / (naive.residualiser * kinship).trace();
    const Matrix v = h2 * scale * kinship + (1 - h2) * Matrix::Identity(kN, kN);
    const Matrix vx = inverse(v) * naive.x;
    const Matrix p = inverse(v) - vx * inverse(naive.x.transpose() * vx) * vx.transpose();
    const double determinants =
        stats::LuFactors(v).log_determinant() + stats::LuFactors(naive.x.transpose() * vx).log_determinant();
    return {p, -(determinants + naive.degrees * std::log(y.dot(p * y))) / 2};
  }

  [[nodiscard]] int best_step(const Vector& y) const {
    Index best = 0;
    Vector::NullaryExpr(39, [&](Index step) {
      return precision_at(0.025 * static_cast<double>(step), y).second;
    }).maxCoeff(&best);
    return static_cast<int>(best);
  }
  [[nodiscard]] Matrix precision(const Vector& y) const { return precision_at(0.025 * best_step(y), y).first; }

  static double correlation(const Matrix& p, const Vector& y, const Vector& g) {
    return g.dot(p * y) / std::sqrt(g.dot(p * g) * y.dot(p * y));
  }

  // P^(1/2)
  static Matrix root(const Matrix& p) {
    const stats::Eigensystem system = stats::symmetric_eigensystem(p);
    return system.vectors * system.values.cwiseMax(0).cwiseSqrt().asDiagonal() * system.vectors.transpose();
  }

  // Each column whitened by its own P, at its own length.
  [[nodiscard]] Matrix whitened(Matrix y) const {
    for (auto column : y.colwise()) column = column.norm() * (root(precision(column)) * column).normalized().eval();
    return y;
  }

  [[nodiscard]] std::vector<ValuesByColumn> rows(const std::vector<std::string>& tests) const {
    const stats::Traits traits(phenotypes, {{"age", age, {}}}, kN);
    const Matrix phi = stats::with_shared_environment(stats::PanelKinship(panel).without("2").cast<double>(), kAlpha);
    return scanned(
        stats::TestSuite(traits, {stats::test_kinds(tests)}, stats::dense_covariance(phi, 0, traits.basis())),
        variants);
  }

  // Below 0.01 the guards may raise it.
  static void expect_p(double actual, double own) {
    EXPECT_NEAR(own < std::log(0.01) ? std::min(actual, own) : actual, own, 2e-3);
  }

  void expect_kernel_test(const std::string& test, const Matrix& y) const {
    const std::vector<ValuesByColumn> actual = rows({test});
    const Matrix white = whitened(y);
    stats::Spectrum spectrum{{0, naive.degrees - static_cast<double>(y.cols())}};
    for (const double value : stats::symmetric_eigenvalues(white.transpose() * white)) spectrum.push_back({value});
    std::vector<double> q(variants.size());
    for (const auto& column : y.colwise()) {
      const Matrix p = precision(column);
      for (std::size_t v = 0; v < q.size(); ++v)
        q[v] += column.squaredNorm() * std::pow(correlation(p, column, variants[v]), 2);
    }
    for (std::size_t v = 0; v < q.size(); ++v)
      expect_p(actual[v].at(test + "_p"), stats::log_ratio_tail(spectrum, q[v]));
  }

  [[nodiscard]] const Matrix& distances() const { return phenotypes.distances.sources()[0].matrix; }

  Random random{1};
  Matrix genotypes{kN, 300};
  stats::Panel panel{kN};
  Vector age = random_matrix(kN, 1, random);
  NaiveScan naive{(Matrix(kN, 2) << Vector::Ones(kN), age).finished()};
  Matrix kinship, logs;
  stats::Phenotypes phenotypes;
  std::vector<Vector> variants;
};

TEST_F(MixedModel, KinshipLeavesOutAChromosome) {
  const stats::PanelKinship whole(panel);
  EXPECT_LT((whole.without("2").cast<double>() - naive_kinship(1)).cwiseAbs().maxCoeff(), 1e-5);
  EXPECT_LT((whole.without("").cast<double>() - naive_kinship(-1)).cwiseAbs().maxCoeff(), 1e-5);
  const Vector leading = naive_axes(naive_kinship(-1)).col(0).normalized();
  EXPECT_NEAR(std::abs(stats::principal_components(whole.without(""), 2).scores.col(0).dot(leading)), 1, 1e-6);
}

TEST_F(MixedModel, SlopesAreGeneralisedLeastSquares) {
  const std::vector<ValuesByColumn> actual = rows({"effects", "lineages"});
  std::vector<std::vector<double>> log_ps(variants.size());
  for (Index k = 0; k < 3; ++k) {
    const Vector y = phenotypes.lineages.values.col(k);
    const std::string& name = phenotypes.lineages.names[k];
    const Matrix p = precision(y);
    for (std::size_t v = 0; v < variants.size(); ++v) {
      const Vector& g = variants[v];
      const double beta = g.dot(p * y) / g.dot(p * g);
      const double se = std::sqrt((y - beta * g).dot(p * (y - beta * g)) / (naive.degrees - 1) / g.dot(p * g));
      EXPECT_NEAR(actual[v].at("effect." + name), beta, 2e-4 * se);
      EXPECT_NEAR(actual[v].at("effect_se." + name), se, 1e-4 * se);
      expect_p(actual[v].at("effect_p." + name),
               naive_log_t_tail(std::pow(correlation(p, y, g), 2), naive.degrees - 1));
      log_ps[v].push_back(actual[v].at("effect_p." + name));
    }
  }
  for (std::size_t v = 0; v < variants.size(); ++v)
    EXPECT_NEAR(actual[v].at("lineage_p"), naive_log_cauchy(log_ps[v]), 1e-4);
  EXPECT_GT(best_step(phenotypes.lineages.values.col(2)), best_step(phenotypes.lineages.values.col(0)) + 10);
}

TEST_F(MixedModel, Kernel) { expect_kernel_test("kernel", naive_axes(naive.gower(distances()))); }

TEST_F(MixedModel, Profile) { expect_kernel_test("profile", naive.profile(phenotypes.lineages.values)); }

TEST_F(MixedModel, DistanceTestsTheRowEffects) {
  const std::vector<ValuesByColumn> actual = rows({"distance"});
  const Vector a = naive.adjusted(distances()).rowwise().sum();
  const Matrix p = precision(a);
  const double cubes = whitened(a).normalized().array().cube().sum();
  for (std::size_t v = 0; v < variants.size(); ++v) {
    const Vector h = gap_matrix(variants[v]).rowwise().sum();
    const double z = correlation(p, a, h) * std::sqrt(naive.degrees);
    const double skew =
        stats::correlation_shape(kN, {(naive.residualiser * h).normalized().array().cube().sum()}, {cubes}).first;
    EXPECT_NEAR(actual[v].at("distance_z"), z, 3e-4);
    expect_p(actual[v].at("distance_p"), stats::log_pearson3_tail(z, skew));
  }
}

// With one column in each part, and the same in both, the whitening of the genotypes is that column's own.
TEST_F(MixedModel, InteractionIsThatOfTheWhitenedValues) {
  const Vector y = naive_normal_scores(logs.col(2));
  phenotypes = {.lineages = stats::lineage_traits({{"c"}, y.array().exp()}), .interaction = age};
  phenotypes.distances.add("d", {gap_matrix(y)});
  variants = {(y.cwiseProduct(age).array() > 0).cast<double>() + (y.cwiseProduct(age).array() > 0.8).cast<double>()};
  const Matrix w = root(precision(y));
  const double expected = naive.interaction_log_p(w * y, w * variants[0], w * variants[0].cwiseAbs2(),
                                                  w * (naive.residualiser * variants[0]).cwiseProduct(age));
  ASSERT_LT(expected, std::log(0.01));
  EXPECT_NEAR(rows({"interaction"})[0].at("interaction_p"), expected, 0.1);
}

TEST_F(MixedModel, TheBestAlphaAndHeritabilitiesMaximiseTheLikelihood) {
  const Matrix phi = naive_kinship(-1);
  const Matrix profile = naive.profile(phenotypes.lineages.values);
  const stats::KinshipFit fit = stats::fit_kinship(
      [&](double alpha) { return stats::dense_covariance(phi, alpha, stats::orthonormal_basis(age)); }, stats::kAlphas,
      profile, logs);
  std::map<double, double> alpha_by_likelihood;
  for (const double alpha : stats::kAlphas) {
    kinship = stats::with_shared_environment(phi, alpha);
    double sum = 0;
    for (const auto& y : profile.colwise()) sum += precision_at(0.025 * best_step(y), y).second;
    alpha_by_likelihood[sum] = alpha;
    for (Index k = 0; k < 3 && alpha == fit.alpha; ++k) EXPECT_EQ(fit.steps[k], best_step(logs.col(k)));
  }
  EXPECT_EQ(fit.alpha, alpha_by_likelihood.rbegin()->second);
}

TEST_F(MixedModel, ClosePairsHaveKingsEstimate) {
  for (const InstructionSet set : available_instruction_sets()) {
    const stats::ClosePairs found = stats::close_pairs(panel, 1, set);
    auto pair = found.pairs.begin();
    for (Index i = 0; i < kN; ++i) {
      for (Index j = i + 1; j < kN; ++j) {
        const Eigen::ArrayXd gaps = genotypes.row(i) - genotypes.row(j);
        const auto heterozygous = [&](Index k) {
          return (genotypes.row(k).transpose().array() == 1 && !gaps.isNaN()).count();
        };
        const double king = 0.5 - gaps.isNaN().select(0, gaps).square().sum() /
                                      static_cast<double>(4 * std::min(heterozygous(i), heterozygous(j)));
        if (king <= found.cut) continue;
        ASSERT_TRUE(pair != found.pairs.end() && pair->first == i && pair->second == j);
        EXPECT_NEAR((pair++)->kinship, king, 1e-12);
      }
    }
    EXPECT_EQ(pair, found.pairs.end());
    EXPECT_GE(found.pairs.size(), 45);
  }
}

}  // namespace
}  // namespace composcan::test
