// Do samples with different genotypes lie further apart? S = sum_{i<j} A_ij |g_i - g_j| (Hua et al. 2022).

#include "stats/batches/gap_statistic.h"
#include "stats/centring.h"
#include "stats/distributions/permutation_moments.h"
#include "stats/distributions/splitting.h"
#include "stats/scan/variant_test.h"
#include "stats/tails.h"
#include "stats/traits/adjusted_distance.h"
#include "stats/traits/anchors.h"

namespace composcan::stats {
namespace {

TestResult result_of(double s, NullShape null) {
  if (!(null.sd > 0)) return {};  // every relabelling gives the same S
  const double z = s / null.sd;
  return {z, tabulated_log_pearson3_tail(z, null.skew)};
}

std::vector<TestColumn> distance_columns() {
  return {{{"distance_z", ColumnKind::z_score}}, {{"distance_p", ColumnKind::p_value}, true}};
}

// Most of S is sum a_i h_i, of A's row effects and each sample's mean gap in dosage. Permutations understate its
// variance where the covariates or ancestry mark samples in which both vary more. Where that is clear, a p below 0.01
// allows for it.
class SpreadGuard {
 public:
  SpreadGuard(const Vector& row_effects, const SampleSpace& space) {
    const Matrix basis = space.guard_basis.cast<double>();
    const Vector squares = row_effects.normalized().cwiseAbs2();
    uneven_squares_ = ((squares - residuals_of(squares, basis)).array() - squares.mean()).cast<float>();
  }

  [[nodiscard]] TestResult guarded(TestResult own, double skew, VariantBatch& batch, std::size_t variant) const {
    const Eigen::MatrixXf& basis = batch.space().guard_basis;
    if (own.log_p >= kLogNotableP || basis.cols() == 1) return own;
    Eigen::VectorXf h;
    batch.mean_gaps(variant, h);
    h -= basis * (basis.transpose() * h);
    const Eigen::VectorXf squares = h.cwiseAbs2() / h.cwiseAbs2().mean();
    const double excess = uneven_squares_.dot(squares);
    const double its_sd = uneven_squares_.norm() * std::sqrt((squares.array() - 1).square().mean());
    if (excess > std::max(0.1, 3 * its_sd)) own.log_p = log_pearson3_tail(own.statistic / std::sqrt(1 + excess), skew);
    return own;
  }

 private:
  Eigen::VectorXf uneven_squares_;  // their fit of a^2 / sum a^2, less its mean
};

class DistanceTest final : public VariantTest {
 public:
  explicit DistanceTest(const TestSetup& setup)
      : DistanceTest(setup, setup.model.traits().adjusted_distance(setup.source)) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override { return distance_columns(); }

  [[nodiscard]] Runner runner() const override {
    return on_lanes([this](LaneBatch& batch, Values values) {
      statistic_.compute(batch);
      for (std::size_t v = 0; v < batch.size(); ++v) {
        const NullShape null = moments_.shape(batch.centred_gap_sums(v));
        guard_.guarded(result_of(VariantBatch::at(batch.totals(), v), null), null.skew, batch, v).write(values[v]);
      }
    });
  }

  [[nodiscard]] Permuter permuter(std::size_t) const override {
    return [a = traits_.adjusted_distance(source_)](const Vector& dosages, Splitting splitting) {
      return splitting_p(a, dosages, Gap::absolute, splitting);
    };
  }

  [[nodiscard]] double cost_of_swap() const override { return static_cast<double>(traits_.basis().rows()) / 4; }

 private:
  DistanceTest(const TestSetup& setup, const Matrix& adjusted)
      : traits_(setup.model.traits()),
        source_(setup.source),
        guard_(row_sums(adjusted), setup.model.space()),
        statistic_(adjusted),
        moments_(pair_sums(adjusted), static_cast<double>(adjusted.rows())) {}

  const Traits& traits_;
  std::size_t source_;
  SpreadGuard guard_;
  GapStatistic statistic_;
  PermutationMoments moments_;
};

// On traits, S is sum a_i h_i alone, and the row effects a are one more trait.
class RowEffectTest final : public VariantTest {
 public:
  explicit RowEffectTest(const TestSetup& setup)
      : model_(setup.model),
        effects_(setup.model.add_gap_trait(model_.traits().row_effects(setup.source))),
        powers_{effects_.directions.array().cube().sum()},
        guard_(effects_.directions, model_.space()) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override { return distance_columns(); }

  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      for (std::size_t v = 0; v < batch.size(); ++v) result(batch, v).write(values[v]);
    };
  }

  [[nodiscard]] Permuter permuter(std::size_t) const override {
    const Permuter of_gaps =
        model_.permuter(effects_.directions, [](const Vector& correlation) { return correlation[0]; });
    return [of_gaps](const Vector& dosages, Splitting splitting) { return of_gaps(mean_gaps_of(dosages), splitting); };
  }

 private:
  [[nodiscard]] TestResult result(VariantBatch& batch, std::size_t v) const {
    const std::optional<GapFit> fit = batch.gap_fit(v, effects_.first);
    if (!fit) return {};
    const double skew = correlation_shape(static_cast<double>(batch.space().n), {fit->cubes}, powers_).first;
    return guard_.guarded(result_of(fit->correlation * std::sqrt(model_.degrees()), {1, skew}), skew, batch, v);
  }

  const NullModel& model_;
  TraitBlock effects_;
  PowerSums powers_;
  SpreadGuard guard_;
};

}  // namespace

extern const TestKind kDistance{
    .name = "distance",
    .use = TestKind::Use::by_default,
    .input = TestKind::Input::each_distance,
    .make = make_test<DistanceTest, RowEffectTest>,
    .method =
        "Whether samples with different genotypes lie further apart was tested with the statistic of Hua et al. "
        "(2022), using its exact permutation moments and a Pearson type III tail.",
    .method_on_traits =
        "Whether samples with different genotypes lie further apart was tested with the part of the statistic of "
        "Hua et al. (2022) that comes from each sample's mean distance to the others, with a Pearson type III tail.",
    .bytes_per_pair = 2};

}  // namespace composcan::stats
