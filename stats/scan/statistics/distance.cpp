// Do samples with different genotypes lie further apart? S = sum_{i<j} A_ij |g_i - g_j| (Hua et al. 2022).

#include "stats/centring.h"
#include "stats/scan/adjusted_distance.h"
#include "stats/scan/gap_statistic.h"
#include "stats/scan/screen.h"
#include "stats/scan/splitting.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

TestResult result_of(double s, NullShape null) {
  if (!(null.sd > 0)) return {};  // every relabelling gives the same S
  const double z = s / null.sd;
  return {z, tabulated_log_pearson3_tail(z, null.skew)};
}

std::vector<TestColumn> distance_columns() { return {{{"distance_z"}}, {{"distance_p", ColumnKind::p_value}, true}}; }

// Most of S is sum a_i h_i, of A's row effects and each sample's mean gap in dosage. Permutations understate its
// variance where the covariates mark samples in which both vary more. Where that is clear, a p below 0.01 allows for
// it.
class SpreadGuard {
 public:
  SpreadGuard(const Vector& row_effects, const Matrix& basis) {
    const Vector squares = row_effects.normalized().cwiseAbs2();
    uneven_squares_ = ((squares - residuals_of(squares, basis)).array() - squares.mean()).cast<float>();
  }

  [[nodiscard]] TestResult guarded(TestResult own, double skew, const VariantBatch& batch, std::size_t variant) const {
    const Eigen::MatrixXf& basis = batch.space().narrow_basis;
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
  Eigen::VectorXf uneven_squares_;  // the covariates' fit of a^2 / sum a^2, less its mean
};

class DistanceTest final : public VariantTest {
 public:
  explicit DistanceTest(const TestSetup& setup)
      : DistanceTest(setup, setup.model.traits().adjusted_distance(setup.source)) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override { return distance_columns(); }

  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      statistic_.compute(batch);
      for (std::size_t v = 0; v < batch.size(); ++v) {
        const NullShape null = moments_.shape(batch.centred_gap_sums(v));
        guard_.guarded(result_of(VariantBatch::at(batch.totals(), v), null), null.skew, batch, v).write(values[v]);
      }
    };
  }

  [[nodiscard]] Permuter permuter(std::size_t) const override {
    return [a = traits_.adjusted_distance(source_)](const Vector& dosages, Random random) {
      return splitting_p(a, dosages, Gap::absolute, random);
    };
  }

  [[nodiscard]] Index screen_rank() const override { return screen_ ? screen_->rank() : 0; }

  [[nodiscard]] ScreenRunner screen_runner() const override {
    return [this, scratch = Scratch()](VariantBatch& batch, ScreenedValues values) mutable {
      for (std::size_t first = 0; first < batch.size(); first += kLanes) screen_group(batch, first, scratch, values);
    };
  }

 private:
  struct Scratch {
    DosageLadder ladder;
    std::vector<LaneRow> levels, counts, tails;
  };

  DistanceTest(const TestSetup& setup, Matrix adjusted)
      : traits_(setup.model.traits()),
        source_(setup.source),
        guard_(row_sums(adjusted), traits_.basis()),
        statistic_(adjusted),
        moments_(traits_.remembered_sums(source_, "distance", [&] { return pair_sums(adjusted); }),
                 static_cast<double>(adjusted.rows())) {
    if (!setup.may_screen) return;
    const Vector row_effects = split_row_effects(adjusted);
    screen_ =
        DistanceScreen::build(row_effects, adjusted, traits_.remembered_eigenpairs(source_, "distance", adjusted));
  }

  void screen_group(VariantBatch& batch, std::size_t first, Scratch& scratch, ScreenedValues values) const {
    constexpr double kLargestChangeInZ = 0.02;
    const std::size_t count = std::min(kLanes, batch.size() - first);
    std::array<Estimate, kLanes> estimates;
    scratch.levels.clear();
    scratch.counts.clear();
    for (std::size_t lane = 0; lane < count; ++lane) {
      scratch.ladder.fill(batch.row(first + lane), batch.loops());
      scratch.ladder.add_to_lane(lane, scratch.levels, scratch.counts);
      estimates[lane] = screen_->estimate(scratch.ladder, batch.loops(), scratch.tails);
    }
    std::array<PairSums, kLanes> sums;
    batch.loops().gap_sums(scratch.levels.data(), scratch.counts.data(), scratch.levels.size(), sums.data());
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::size_t v = first + lane;
      const PairSums gaps = centred(sums[lane], static_cast<double>(batch.space().n));
      estimates[lane].error_sd = std::hypot(estimates[lane].error_sd, screen_->truncation_sd(gaps));
      estimates[lane].write(values, v, [null = moments_.shape(gaps)](double s) { return result_of(s, null); });
      if (values.at_least[v][0] - values.estimate[v][0] > kLargestChangeInZ)
        values.at_least[v][1] = -std::numeric_limits<double>::infinity();  // which has it computed exactly
    }
  }

  const Traits& traits_;
  std::size_t source_;
  SpreadGuard guard_;
  GapStatistic statistic_;
  PermutationMoments moments_;
  std::optional<DistanceScreen> screen_;
};

// Under a mixed model, S is sum a_i h_i alone, and the row effects a are one more trait.
class RowEffectTest final : public VariantTest {
 public:
  explicit RowEffectTest(const TestSetup& setup)
      : model_(setup.model),
        effects_(setup.model.add_traits(model_.traits().row_effects(setup.source))),
        powers_{effects_.directions.array().cube().sum()},
        guard_(effects_.directions, model_.traits().basis()) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override { return distance_columns(); }

  [[nodiscard]] Runner runner() const override {
    return [this, gaps = std::make_shared<VariantBatch>(model_.space()), h = Eigen::VectorXf()](VariantBatch& batch,
                                                                                                Values values) mutable {
      gaps->clear();
      for (std::size_t v = 0; v < batch.size(); ++v) {
        batch.mean_gaps(v, h);
        gaps->add({h.data(), batch.space().n}, 0);
      }
      for (std::size_t v = 0; v < batch.size(); ++v) result(batch, *gaps, v).write(values[v]);
    };
  }

  [[nodiscard]] Permuter permuter(std::size_t) const override { return {}; }

 private:
  [[nodiscard]] TestResult result(const VariantBatch& batch, VariantBatch& gaps, std::size_t v) const {
    const auto n = static_cast<double>(batch.space().n);
    if (gaps.collinear(v) || gaps.residual_squares(v) < 1e-8 * n) return {};  // h is the same for everybody
    const double z = gaps.correlations(v / kLanes)[effects_.first].of[v % kLanes] * std::sqrt(model_.degrees());
    const double skew = correlation_shape(n, {gaps.shape(v).cubes}, powers_).first;
    return guard_.guarded(result_of(z, {1, skew}), skew, batch, v);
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
    .bytes_per_pair = 2};

}  // namespace composcan::stats
