#include "stats/scan/published_tests.h"

#include <cmath>
#include <map>
#include <utility>

#include "stats/scan/adjusted_distance.h"
#include "stats/scan/distance_test.h"
#include "stats/scan/independent_moments.h"
#include "stats/scan/published_tails.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

enum MatrixSlot : std::uint8_t { kZ, kP, kSkew, kKurtosis, kInteractionZ, kInteractionP, kJointP, kMatrixSlots };

struct MatrixTest {
  Matrix residuals;
  GapStatistic statistic;
  IndependentMoments moments;
  std::size_t slot;
};

class PublishedTests final : public VariantTests {
 public:
  PublishedTests(const DistanceSet& distances, const std::vector<Covariate>& covariates,
                 const std::optional<Vector>& interaction)
      : space_(orthonormal_basis(Matrix(distances.matrices()[0].rows(), 0))), interaction_(interaction) {
    for (const Matrix& matrix : distances.matrices()) {
      Matrix residuals = pair_residuals(matrix, covariates);
      GapStatistic statistic(residuals);
      IndependentMoments moments(pair_residuals(matrix, {}));
      tests_.push_back({std::move(residuals), std::move(statistic), std::move(moments), reserve_slots(kMatrixSlots)});
    }
    for (std::size_t name = 0; name < distances.names().size(); ++name) {
      const auto add = [&](const char* column, MatrixSlot place, bool is_log_p) {
        add_column(column + distances.suffix(name), tests_[distances.matrix_of(name)].slot + place, is_log_p);
      };
      add("distance_z", kZ, false);
      add("distance_p", kP, true);
      add("distance_skew", kSkew, false);
      add("distance_kurtosis", kKurtosis, false);
      if (!interaction) continue;
      add("interaction_z", kInteractionZ, false);
      add("interaction_p", kInteractionP, true);
      add("joint_p", kJointP, true);
    }
  }

  [[nodiscard]] std::unique_ptr<VariantTester> tester() const override;

 private:
  friend class PublishedTester;

  SampleSpace space_;
  std::optional<Vector> interaction_;
  std::vector<MatrixTest> tests_;
};

// With an interaction, each variant takes two lanes: g, then g e.
class PublishedTester final : public VariantTester {
 public:
  explicit PublishedTester(const PublishedTests& tests)
      : tests_(tests), batch_(tests.space_, VariantBatch::groups_for(tests.space_.n)), product_(tests.space_.n) {}

  void add(std::span<const float> dosages, const DosageSummary& summary) override {
    Pending& variant = pending_.emplace_back(Pending{summary, {}});
    for (std::size_t i = 0; summary.n_called < dosages.size() && i < dosages.size(); ++i) {
      if (std::isnan(dosages[i])) variant.missing.push_back(static_cast<Index>(i));
    }
    batch_.add(dosages, 0);
    if (tests_.interaction_) {
      for (std::size_t i = 0; i < dosages.size(); ++i)
        product_[i] = dosages[i] * static_cast<float>((*tests_.interaction_)[i]);
      batch_.add(product_, 0);
    }
    if (batch_.full()) test_batch();
  }

  std::span<const double> finish() override {
    if (batch_.size() > 0) test_batch();
    finished_ = std::exchange(values_, {});
    return finished_;
  }

 private:
  struct Pending {
    DosageSummary summary;
    std::vector<Index> missing;
  };

  struct Null {
    FourMoments main;
    FourMoments interaction;
    double correlation = 0;
  };

  void test_batch() {
    const std::size_t stride = tests_.n_slots();
    const std::size_t first = values_.size();
    values_.resize(first + pending_.size() * stride);
    batch_.transpose();
    for (const MatrixTest& test : tests_.tests_) {
      test.statistic.compute(batch_);
      for (std::size_t v = 0; v < pending_.size(); ++v) test_variant(test, v, &values_[first + v * stride + test.slot]);
    }
    for (std::size_t v = 0; v < pending_.size(); ++v) {
      log_ps_.clear();
      for (const MatrixTest& test : tests_.tests_) log_ps_.push_back(values_[first + v * stride + test.slot + kP]);
      VariantTests::set_combined(&values_[first + v * stride], log_cauchy_combination(log_ps_));
    }
    batch_.clear();
    pending_.clear();
  }

  void test_variant(const MatrixTest& test, std::size_t v, double* out) {
    const Pending& variant = pending_[v];
    const Null& null = null_of(test, variant.summary);
    const std::size_t lane = tests_.interaction_ ? 2 * v : v;
    out[kZ] = called_pairs_sum(test, variant, lane) / null.main.sd;
    out[kP] = log_skew_kurtosis_tail(out[kZ], null.main.skew, null.main.kurtosis);
    out[kSkew] = null.main.skew;
    out[kKurtosis] = null.main.kurtosis;
    if (!tests_.interaction_) return;
    out[kInteractionZ] = called_pairs_sum(test, variant, lane + 1) / null.interaction.sd;
    out[kInteractionP] = log_skew_kurtosis_tail(out[kInteractionZ], null.interaction.skew, null.interaction.kurtosis);
    out[kJointP] = log_joint_tail(out[kP], out[kInteractionP], null.correlation);
  }

  // The lanes hold 0 for a missing call, so each of its pairs added E_ij g_j.
  double called_pairs_sum(const MatrixTest& test, const Pending& variant, std::size_t lane) {
    const Eigen::Map<const Eigen::VectorXf> g(batch_.row(lane).data(), test.residuals.rows());
    double sum = VariantBatch::at(batch_.totals(), lane);
    for (const Index i : variant.missing) sum -= test.residuals.col(i).dot(g.cast<double>());
    return sum;
  }

  // The null depends on two counts alone, so most variants find theirs ready.
  const Null& null_of(const MatrixTest& test, const DosageSummary& summary) {
    constexpr std::size_t kMostRemembered = 100'000;
    if (nulls_.size() > kMostRemembered) nulls_.clear();
    const auto [place, added] = nulls_.try_emplace({test.slot, summary.n_called, std::lround(summary.sum)});
    Null& null = place->second;
    if (!added) return null;
    const double n = summary.n_called;
    const double f = summary.sum / (2 * n);
    const GenotypeLaw law{(1 - f) * (1 - f), 2 * f * (1 - f), f * f};
    null.main = test.moments.moments(law, n);
    if (tests_.interaction_) {
      const double exposed = tests_.interaction_->mean();
      null.interaction = test.moments.moments({1 - exposed * (1 - law[0]), exposed * law[1], exposed * law[2]}, n);
      null.correlation = test.moments.interaction_correlation(law, exposed, n);
    }
    return null;
  }

  const PublishedTests& tests_;
  VariantBatch batch_;
  std::vector<Pending> pending_;
  std::vector<float> product_;
  std::vector<double> log_ps_;
  std::vector<double> values_;
  std::vector<double> finished_;
  std::map<std::tuple<std::size_t, std::uint32_t, long>, Null> nulls_;
};

std::unique_ptr<VariantTester> PublishedTests::tester() const { return std::make_unique<PublishedTester>(*this); }

}  // namespace

std::unique_ptr<VariantTests> published_tests(const DistanceSet& distances, const std::vector<Covariate>& covariates,
                                              const std::optional<Vector>& interaction) {
  return std::make_unique<PublishedTests>(distances, covariates, interaction);
}

}  // namespace composcan::stats
