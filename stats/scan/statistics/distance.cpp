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

class DistanceTest final : public VariantTest {
 public:
  explicit DistanceTest(const TestSetup& setup)
      : DistanceTest(setup, setup.model.traits().adjusted_distance(setup.source)) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    return {{{"distance_z"}}, {{"distance_p", ColumnKind::p_value}, true}};
  }

  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      statistic_.compute(batch);
      for (std::size_t v = 0; v < batch.size(); ++v) {
        const NullShape null = moments_.shape(batch.centred_gap_sums(v));
        TestResult result = result_of(VariantBatch::at(batch.totals(), v), null);
        const double inflation = result.log_p < kLogNotableP ? variance_inflation(batch, v) : 1;
        if (inflation > 1) result.log_p = log_pearson3_tail(result.statistic / std::sqrt(inflation), null.skew);
        result.write(values[v]);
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
        statistic_(adjusted),
        moments_(traits_.remembered_sums(source_, "distance", [&] { return pair_sums(adjusted); }),
                 static_cast<double>(adjusted.rows())) {
    const Vector squares = row_sums(adjusted).normalized().cwiseAbs2();
    uneven_squares_ = ((squares - residuals_of(squares, traits_.basis())).array() - squares.mean()).cast<float>();
    if (!setup.may_screen) return;
    const Vector row_effects = split_row_effects(adjusted);
    screen_ =
        DistanceScreen::build(row_effects, adjusted, traits_.remembered_eigenpairs(source_, "distance", adjusted));
  }

  // Most of S is sum a_i h_i, of A's row effects and each sample's mean gap in dosage. Permutations understate its
  // variance where the covariates mark samples in which both vary more. This is the factor, if it is clearly above 1.
  [[nodiscard]] double variance_inflation(const VariantBatch& batch, std::size_t variant) const {
    const Eigen::MatrixXf& basis = batch.space().narrow_basis;
    if (basis.cols() == 1) return 1;
    Eigen::VectorXf h;
    batch.mean_gaps(variant, h);
    h -= basis * (basis.transpose() * h);
    const Eigen::VectorXf squares = h.cwiseAbs2() / h.cwiseAbs2().mean();
    const double excess = uneven_squares_.dot(squares);
    const double its_sd = uneven_squares_.norm() * std::sqrt((squares.array() - 1).square().mean());
    return excess > std::max(0.1, 3 * its_sd) ? 1 + excess : 1;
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
  GapStatistic statistic_;
  PermutationMoments moments_;
  Eigen::VectorXf uneven_squares_;  // the covariates' fit of a^2 / sum a^2, less its mean
  std::optional<DistanceScreen> screen_;
};

}  // namespace

extern const TestKind kDistance{
    .name = "distance",
    .use = TestKind::Use::by_default,
    .input = TestKind::Input::each_distance,
    .make = make_test<DistanceTest>,
    .method =
        "Whether samples with different genotypes lie further apart was tested with the statistic of Hua et al. "
        "(2022), using its exact permutation moments and a Pearson type III tail.",
    .bytes_per_pair = 2};

}  // namespace composcan::stats
