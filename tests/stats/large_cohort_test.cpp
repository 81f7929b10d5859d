// A large cohort's tests, which see only sums over carriers, against twins that form every residual.
#include <gmock/gmock.h>

#include "stats/composition/distances.h"
#include "stats/covariance/mixed_covariance.h"
#include "stats/kinship/close_pairs.h"
#include "stats/kinship/components.h"
#include "stats/kinship/inflation.h"
#include "tests/calibration/simulated_scan.h"
#include "tests/stats/naive.h"
#include "tests/stats/naive_scan.h"

namespace composcan::test {
namespace {

double correlation(const Vector& a, const Vector& b) { return a.normalized().dot(b.normalized()); }

Vector with_mean(const Vector& g) {
  const auto called = static_cast<double>(g.size() - g.array().isNaN().count());
  return g.array().isNaN().select(g.array().isNaN().select(0, g).sum() / called, g);
}

// The samples fill two tiles and a part, and the traits more than one row of the table.
class Carriers : public ::testing::TestWithParam<InstructionSet> {
 protected:
  static constexpr Index kN = 300;
  static constexpr Index kTypes = 70;

  Carriers() {
    NamedColumns shares{{}, logs.array().exp()};
    for (Index k = 0; k < kTypes; ++k) shares.names.push_back(std::to_string(k));
    dense.lineages = stats::lineage_traits(shares);
    dense.distances.add("d", {stats::euclidean_distances(logs.leftCols(5))});
    large = as_large(dense, 100);
    for (int v = 0; v < 70; ++v) {
      Vector& g = variants.emplace_back(draw_genotypes(Vector::Constant(kN, 0.05 + 0.013 * v), random));
      if (v % 3 == 1) g.segment(v, 7).setConstant(std::nan(""));
    }
  }

  // In a file with further samples, and in another order.
  [[nodiscard]] std::vector<double> values_of(const stats::TestSuite& suite, bool packed) const {
    std::vector<std::uint32_t> columns(kN);
    for (std::uint32_t i = 0; i < kN; ++i) columns[i] = (7 * i + 3) % 401;
    stats::PackedCalls calls(columns, stats::loops_for<stats::CarrierLoops>(GetParam()));
    stats::VariantTester tester(suite, GetParam());
    for (const Vector& g : variants) {
      const Eigen::VectorXf narrow = g.cast<float>();
      if (!packed) {
        tester.add({narrow.data(), kN}, stats::loops_for<stats::LaneLoops>().summarise(narrow.data(), kN));
        continue;
      }
      std::vector<std::uint8_t> codes(101, 0xFF);
      for (Index i = 0; i < kN; ++i)
        codes[columns[i] / 4] ^= static_cast<std::uint8_t>(
            (std::isnan(g[i]) ? 2 : 3 - std::array{3, 2, 0}[std::lrint(g[i])]) << 2 * (columns[i] % 4));
      tester.add(calls, calls.assign(codes, {2, std::nanf(""), 1, 0}));
    }
    const std::span<const double> values = tester.finish();
    return {values.begin(), values.end()};
  }

  [[nodiscard]] std::vector<ValuesByColumn> rows(const stats::Traits& traits, bool packed,
                                                 stats::SharedCovariance kinship = stats::independent_samples()) const {
    const stats::TestSuite suite(traits, {stats::test_kinds({"distance", "kernel", "profile", "effects"})},
                                 std::move(kinship));
    const std::vector<double> values = values_of(suite, packed);
    std::vector<ValuesByColumn> all(variants.size());
    for (std::size_t v = 0; v < all.size(); ++v) {
      for (const stats::TestSuite::Column& column : suite.columns())
        all[v][column.name] = values[v * suite.n_slots() + column.slot];
    }
    return all;
  }

  void expect_twins(bool packed) const {
    const stats::Traits traits(large, covariates, kN);
    const std::vector<ValuesByColumn> actual = rows(traits, packed);
    const Matrix kernel = naive.gower(dense.distances.sources()[0].matrix);
    for (std::size_t v = 0; v < variants.size(); v += 2) {
      const Vector g = with_mean(variants[v]);
      for (const Index k : {Index{0}, Index{33}, kTypes - 1}) {
        const NaiveScan::Fit fit = naive.regress(dense.lineages.values.col(k), g);
        EXPECT_NEAR(actual[v].at("effect." + dense.lineages.names[k]), fit.beta, 1e-4 * fit.se);
        EXPECT_NEAR(actual[v].at("effect_se." + dense.lineages.names[k]), fit.se, 1e-5 * fit.se);
      }
      const Vector r = (naive.residualiser * g).normalized();
      // Like the others, in standard errors.
      EXPECT_NEAR(std::sqrt(actual[v].at("kernel_r2") * naive.degrees),
                  std::sqrt(r.dot(kernel * r) / kernel.trace() * naive.degrees), 1e-4);
      if (!(g.array() == g.array().round()).all()) continue;
      const Vector h = naive.residualiser * gap_matrix(g).rowwise().sum();
      EXPECT_NEAR(actual[v].at("distance_z"),
                  correlation(naive.residualiser * traits.row_effects(0), h) * std::sqrt(naive.degrees), 1e-4);
    }
  }

  Random random{1};
  Matrix logs = random_matrix(kN, kTypes, random);
  Vector age = logs.col(0) + random_matrix(kN, 1, random);
  std::vector<stats::Covariate> covariates{{"age", age, {}}};
  NaiveScan naive{(Matrix(kN, 2) << Vector::Ones(kN), age).finished()};
  stats::Phenotypes dense, large;
  std::vector<Vector> variants;
};

TEST_P(Carriers, OfPackedCalls) { expect_twins(true); }

TEST_P(Carriers, OfDosages) {
  for (std::size_t v = 0; v < variants.size(); v += 4) variants[v] = random_dosages(kN, true, random);
  expect_twins(false);
}

// With families, the covariates are taken out of the trait both before and after it is whitened.
TEST_P(Carriers, InFamiliesAreWhitened) {
  std::vector<stats::RelatedPair> pairs;
  Matrix phi = Matrix::Identity(kN, kN);
  for (Index i = 0; i + 100 < kN; i += 2) {
    pairs.push_back({i, i + 100, 0.5});
    phi(i, i + 100) = phi(i + 100, i) = 0.5;
    logs(i + 100, 1) += 0.3 * logs(i, 1);
  }
  large.lineages = stats::lineage_traits({{"y"}, logs.col(1).array().exp()});
  const auto kinship = stats::family_covariance(stats::families_of(kN, pairs).value(), 0);
  const Vector y = naive.residualiser * large.lineages.values.col(0);
  const double h2 = stats::heritability_of(kinship->fit(y)[0]);
  EXPECT_NEAR(h2, 0.55, 0.3);
  const stats::Eigensystem v = stats::symmetric_eigensystem(h2 * phi + (1 - h2) * Matrix::Identity(kN, kN));
  const Matrix whitener = v.vectors * v.values.cwiseSqrt().cwiseInverse().asDiagonal() * v.vectors.transpose();
  const std::vector<ValuesByColumn> actual = rows(stats::Traits(large, covariates, kN), true, kinship);
  for (std::size_t k = 0; k < variants.size(); ++k) {
    const Vector r = whitener * (naive.residualiser * with_mean(variants[k]));
    EXPECT_NEAR(actual[k].at("effect.y"), r.dot(naive.residualiser * (whitener * y)) / r.squaredNorm(),
                1e-3 * actual[k].at("effect_se.y"));
  }
}

INSTANTIATE_TEST_SUITE_P(EverySet, Carriers, ::testing::ValuesIn(available_instruction_sets()));

TEST(Anchors, GiveTheRowEffectsOfAllPairs) {
  constexpr Index kN = 800;
  Random random(2);
  const Vector group = Vector::NullaryExpr(kN, [](Index i) { return i < kN / 4 ? 1.0 : 0.0; });
  const Matrix d = stats::euclidean_distances((1 + group.array()).matrix().asDiagonal() * random_matrix(kN, 6, random));
  stats::Phenotypes phenotypes;
  phenotypes.distances.add("d", {d});
  phenotypes = as_large(phenotypes, 400);
  const NaiveScan naive((Matrix(kN, 2) << Vector::Ones(kN), group).finished());
  const stats::Traits traits(phenotypes, {{"group", group, {}}}, kN);
  EXPECT_GT(correlation(traits.row_effects(0), naive.residualiser * naive.adjusted(d).rowwise().sum()), 0.99);
  EXPECT_GT(correlation(traits.kernel_diagonal(0), naive.gower(d).diagonal()), 0.99999);
}

// Every other sample up to 200 is a sibling of the one before it. With a drift, a third are of another population.
stats::Panel sparse_panel(Index n_samples, Index n_variants, double drift) {
  Random random(3);
  stats::Panel panel(n_samples, stats::Panel::Form::hard_calls);
  for (Index v = 0; v < n_variants; ++v) {
    Vector frequencies = Vector::Constant(n_samples, 0.2 + 0.3 * random.uniform());
    frequencies.tail(n_samples / 3).array() += drift * (random.uniform() - 0.5);
    Eigen::VectorXf g = draw_genotypes(frequencies, random).cast<float>();
    for (Index i = 1; i < 200; i += 2) g[i] = random.below(2) == 0 ? g[i - 1] : g[i];
    panel.add(std::to_string(1 + 22 * v / n_variants), panel.encode({g.data(), static_cast<std::size_t>(n_samples)}));
  }
  return panel;
}

TEST(SparseKinship, StagesKeepEveryPairOfSiblings) {
  const stats::ClosePairs found = stats::close_pairs(sparse_panel(2100, 4000, 0.2), 2);
  ASSERT_EQ(found.pairs.size(), 100);
  for (Index first = 0; const stats::ClosePair& pair : found.pairs) {
    EXPECT_EQ(std::pair(pair.first, pair.second), std::pair(first, first + 1));
    EXPECT_NEAR(pair.kinship, 0.25, 0.04);
    first += 2;
  }
}

TEST(SparseKinship, AFewSamplesShowHowManyHaveRelatives) {
  EXPECT_NEAR(stats::mean_squared_relatedness(stats::sampled_pairs(sparse_panel(400, 1000, 0))), 0.5 * 0.25, 0.03);
}

// Lines in pairs of replicates, of which 1% of the calls are wrong. The first two lines lack opposite halves of theirs.
TEST(SparseKinship, InbredReplicatesAreDuplicatesByIdentity) {
  constexpr std::size_t kN = 80;
  for (const double inbreeding : {1.0, 0.9, 0.5}) {
    Random random(6);
    stats::Panel panel(kN);
    for (Index v = 0; v < 2000; ++v) {
      std::array<float, kN> g{};
      const auto allele = [&] { return random.uniform() < 0.3 ? 1.0F : 0.0F; };
      for (std::size_t i = 0; i < kN; i += 2)
        g[i] = g[i + 1] = random.uniform() < inbreeding ? 2 * allele() : allele() + allele();
      for (float& call : g) call = random.uniform() < 0.01 ? static_cast<float>(random.below(3)) : call;
      g[2 * (v % 2)] = std::nanf("");
      panel.add("1", panel.encode(g));
    }
    std::vector<stats::ClosePair> pairs = stats::close_pairs(panel, 3).pairs;
    EXPECT_EQ(
        std::erase_if(pairs, [](const stats::ClosePair& p) { return p.degree() == 0 && p.first / 2 == p.second / 2; }),
        kN / 2)
        << inbreeding;
    EXPECT_EQ(pairs.size(), 0);
  }
}

TEST(SparseKinship, ScaffoldsFallIntoFewGroups) {
  for (const auto& [n_contigs, n_groups] : {std::pair(2, 2), {22, 22}, {150, 19}, {3000, 20}}) {
    stats::Panel panel(2);
    for (int v = 0; v < 3000; ++v) panel.add(std::to_string(v * n_contigs / 3000), panel.encode(std::array{0.F, 1.F}));
    EXPECT_EQ(panel.groups().size(), n_groups);
    EXPECT_GE(panel.stretches().size(), 19);
  }
}

TEST(SparseKinship, UncertainDosagesMakeNoRelatives) {
  constexpr Index kN = 100;
  Random random(6);
  stats::Panel panel(kN);
  for (Index v = 0; v < 5000; ++v) {
    Eigen::VectorXf g = draw_genotypes(Vector::Constant(kN, 0.45), random).cast<float>();
    for (float& dosage : g) dosage += static_cast<float>(0.7 * random.uniform()) * (0.9F - dosage);
    g[1] = g[0];
    panel.add(std::to_string(1 + v / 500), panel.encode({g.data(), kN}));
  }
  const stats::ClosePairs found = stats::close_pairs(panel, 2);
  ASSERT_EQ(found.pairs.size(), 1);
  EXPECT_EQ(found.pairs[0].degree(), 0);
}

TEST(SparseKinship, AStrongLocusHidesNoInflation) {
  const stats::Panel panel = sparse_panel(3000, 2000, 0.05);
  Random random(5);
  const Vector locus = panel.standardised(std::array<Index, 1>{0}, 0, 3000).cast<double>();
  for (const double population_shift : {0.0, 1.0}) {
    Vector y = locus + random_matrix(3000, 1, random);
    y.tail(1000).array() += population_shift;
    const stats::Phenotypes phenotypes{.lineages = stats::lineage_traits({{"y"}, y.array().exp()})};
    EXPECT_EQ(stats::seen_inflation(stats::Traits(phenotypes, {}, 3000), panel).has_value(), population_shift > 0);
  }
}

TEST(SparseKinship, PackedCallsGiveTheProductsOfTheirValues) {
  Random random(4);
  stats::Panel panel(5, stats::Panel::Form::hard_calls);
  const std::array<std::uint8_t, 2> codes{0b11'10'01'00, 0b00'00'10'11};
  panel.add("1", panel.encode(codes, {2, std::nanf(""), 1, 0}, std::array<std::uint32_t, 5>{5, 0, 1, 3, 4}));
  panel.add("2", panel.encode(std::array{0.9F, 2.01F, std::nanf(""), -0.01F, 0.2F}));
  const Vector z = Vector{{0.25, 1.25, 0, -0.75, -0.75}} / std::sqrt(2 * 0.375 * 0.625);
  const Matrix x = random_matrix(5, 3, random);
  const Matrix loadings = panel.loadings(panel.variants_of(), x.cast<float>()).cast<double>();
  for (const Index v : {0, 1}) {
    EXPECT_LT((loadings.row(v).head(3) - z.transpose() * x).norm(), 3e-4);
    EXPECT_NEAR(loadings(v, 3), z.squaredNorm(), 1e-5);
  }
}

TEST(SparseKinship, OnlyAncestryGivesComponents) {
  const Matrix intercept = stats::orthonormal_basis(Matrix(1500, 0));
  std::vector<stats::RelatedPair> siblings;
  for (Index i = 1; i < 200; i += 2) siblings.push_back({i - 1, i, 0.5});
  EXPECT_EQ(stats::ancestry_components(sparse_panel(1500, 2000, 0), intercept, siblings).cols(), 0);
  const stats::Panel panel = sparse_panel(1500, 2000, 0.2);
  const Matrix components = stats::ancestry_components(panel, intercept, siblings);
  ASSERT_EQ(components.cols(), 1);
  const Vector exact = stats::principal_components(panel.sum_of_products(panel.variants_of()), 1).scores;
  EXPECT_GT(std::abs(correlation(components, exact)), 0.999);
  EXPECT_GT(correlation(stats::principal_components(panel, 1).scores, exact), 0.999);
}

TEST(SparseKinship, AChainOfRelativesIsNoSmallFamily) {
  std::vector<stats::RelatedPair> chain;
  for (Index i = 1; i < 1000; ++i) chain.push_back({i - 1, i, 0.25});
  EXPECT_FALSE(stats::families_of(2000, chain));
}

}  // namespace
}  // namespace composcan::test
