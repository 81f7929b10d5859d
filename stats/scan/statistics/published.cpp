// The numbers of the MicrobiomeGWAS tool, for comparison with published work. Dosages must be hard calls of the allele
// that the interaction counts, and the interacting covariate 0 or 1.

#include <cmath>
#include <map>

#include "stats/batches/gap_statistic.h"
#include "stats/distributions/independent_moments.h"
#include "stats/distributions/published_tails.h"
#include "stats/distributions/splitting.h"
#include "stats/scan/variant_test.h"
#include "stats/traits/adjusted_distance.h"

namespace composcan::stats {
namespace {

enum Column : std::uint8_t { kZ, kP, kSkew, kKurtosis, kInteractionZ, kInteractionP, kJointP };

class PublishedTest final : public VariantTest {
 public:
  explicit PublishedTest(const TestSetup& setup)
      : PublishedTest(setup.model, setup.model.traits().phenotypes().distances.sources()[setup.source].matrix) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    std::vector<TestColumn> columns{{{"distance_z", ColumnKind::z_score}},
                                    {{"distance_p", ColumnKind::p_value}, true},
                                    {{"distance_skew"}},
                                    {{"distance_kurtosis"}}};
    if (!interaction_) return columns;
    columns.insert(columns.end(),
                   {{{"interaction_z", ColumnKind::z_score}},
                    {{.name = "interaction_p", .kind = ColumnKind::p_value, .finds = Finds::interaction}},
                    {{.name = "joint_p", .kind = ColumnKind::p_value, .finds = Finds::joint}}});
    return columns;
  }

  [[nodiscard]] Runner runner() const override {
    return on_lanes(
        [this, scratch = std::make_shared<Scratch>(Scratch{LaneBatch(space_)})](const LaneBatch& calls, Values values) {
          sum_called_pairs(calls, false, scratch->batch, values, kZ);
          if (interaction_) sum_called_pairs(calls, true, scratch->batch, values, kInteractionZ);
          for (std::size_t v = 0; v < calls.size(); ++v)
            finish(null_of(calls.loops().summarise(calls.row(v).data(), space_.n), scratch->nulls), values[v]);
        });
  }

  [[nodiscard]] Permuter permuter(std::size_t column) const override {
    if (column != kP) return {};
    return [this](const Vector& dosages, Splitting splitting) {
      return splitting_p(residuals_, dosages, Gap::absolute, splitting);
    };
  }

  [[nodiscard]] double cost_of_swap() const override { return static_cast<double>(space_.n) / 4; }

 private:
  struct Null {
    FourMoments main;
    FourMoments interaction;
    double correlation = 0;
  };
  using Nulls = std::map<std::pair<std::uint32_t, long>, Null>;

  struct Scratch {
    LaneBatch batch;
    Nulls nulls;
  };

  PublishedTest(const NullModel& model, const Matrix& distances)
      : space_(model.space()),
        interaction_(model.traits().phenotypes().interaction),
        residuals_(pair_residuals(distances, model.traits().covariates())),
        statistic_(residuals_),
        moments_(pair_residuals(distances, {})) {}

  // S of g, or of g e, over the pairs without a missing call.
  void sum_called_pairs(const LaneBatch& calls, bool times_e, LaneBatch& batch, Values values, Column column) const {
    const auto row_of = [&](const LaneBatch& rows, std::size_t v) {
      return Eigen::Map<const Eigen::VectorXf>(rows.row(v).data(), residuals_.rows());
    };
    batch.clear();
    Eigen::VectorXf product;
    for (std::size_t v = 0; v < calls.size(); ++v) {
      if (times_e) product = row_of(calls, v).cwiseProduct(interaction_->cast<float>());
      batch.add(times_e ? std::span<const float>(product.data(), space_.n) : calls.row(v), 0);
    }
    statistic_.compute(batch);
    for (std::size_t v = 0; v < calls.size(); ++v) {
      double& sum = values[v][column] = LaneBatch::at(batch.totals(), v);
      if (!std::isnan(row_of(calls, v).sum())) continue;
      // The lanes hold 0 for a missing call, so each of its pairs added E_ij g_j.
      for (Index i = 0; i < residuals_.rows(); ++i) {
        if (std::isnan(calls.row(v)[i])) sum -= residuals_.col(i).dot(row_of(batch, v).cast<double>());
      }
    }
  }

  // From the sums in the places of the two Z.
  void finish(const Null& null, double* out) const {
    out[kZ] /= null.main.sd;
    out[kP] = log_skew_kurtosis_tail(out[kZ], null.main.skew, null.main.kurtosis);
    out[kSkew] = null.main.skew;
    out[kKurtosis] = null.main.kurtosis;
    if (!interaction_) return;
    out[kInteractionZ] /= null.interaction.sd;
    out[kInteractionP] = log_skew_kurtosis_tail(out[kInteractionZ], null.interaction.skew, null.interaction.kurtosis);
    out[kJointP] = log_joint_tail(out[kP], out[kInteractionP], null.correlation);
  }

  // The null depends on two counts alone, so most variants find theirs ready.
  const Null& null_of(const DosageSummary& summary, Nulls& nulls) const {
    constexpr std::size_t kMostRemembered = 100'000;
    if (nulls.size() > kMostRemembered) nulls.clear();
    const auto [place, added] = nulls.try_emplace({summary.n_called, std::lround(summary.sum)});
    Null& null = place->second;
    if (!added) return null;
    const double n = summary.n_called;
    const double f = summary.sum / (2 * n);
    const GenotypeLaw law{(1 - f) * (1 - f), 2 * f * (1 - f), f * f};
    null.main = moments_.moments(law, n);
    if (interaction_) {
      const double exposed = interaction_->mean();
      null.interaction = moments_.moments({1 - exposed * (1 - law[0]), exposed * law[1], exposed * law[2]}, n);
      null.correlation = moments_.interaction_correlation(law, exposed, n);
    }
    return null;
  }

  const SampleSpace& space_;
  const std::optional<Vector>& interaction_;
  Matrix residuals_;
  GapStatistic statistic_;
  IndependentMoments moments_;
};

}  // namespace

extern const TestKind kPublished{
    .name = "microbiomegwas",
    .use = TestKind::Use::by_own_flag,
    .input = TestKind::Input::each_distance,
    .make = make_test<PublishedTest>,
    .method = "Each variant was tested as in MicrobiomeGWAS (Hua et al. 2022), on hard calls.",
    .pooling = Pooling::none,
    .bytes_per_pair = 64,  // it keeps whole matrices, and multiplies several
    .takes_hard_calls = true};

}  // namespace composcan::stats
