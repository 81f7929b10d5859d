#include "engine/model/scan_model.h"

#include <gtest/gtest.h>

#include "stats/locus/conditional_tests.h"
#include "support/random.h"

namespace composcan::test {
namespace {

// Pairs of twins who are alike in their shares, and a variant that raises the first type.
class ModelFromMatrices : public ::testing::Test {
 protected:
  static constexpr Index kPeople = 200;

  ModelFromMatrices() {
    Random random(1);
    Matrix shares(kPeople, 3);
    for (Index i = 0; i < kPeople; ++i) {
      cohort.samples.push_back({"", std::to_string(i)});
      const bool is_second_twin = i % 2 == 1;
      variant.values.push_back(is_second_twin ? variant.values.back() : static_cast<float>(random.below(3)));
      for (Index k = 0; k < 3; ++k) {
        const double shift = k == 0 ? 0.8 * variant.values.back() : 0;
        shares(i, k) =
            is_second_twin ? shares(i - 1, k) * std::exp(0.3 * random.normal()) : std::exp(shift + random.normal());
      }
      shares.row(i) /= shares.row(i).sum();
      variant.summary.sum += variant.values.back();
      twins(i, i - i % 2) = twins(i - i % 2, i) = 1;
    }
    variant.summary.n_called = kPeople;
    cohort.composition = {.cell_types = {"A", "B", "C"}, .proportions = shares};
    cohort.add_lineages();
  }

  [[nodiscard]] double log_p(const engine::ScanModel& model) const {
    return stats::test_variants(*model.stratum_of("1").tests(), {&variant, 1})(stats::TestSuite::kLogP, 0);
  }

  engine::ScanCohort cohort;
  stats::HeldDosages variant;
  Eigen::MatrixXf twins = Eigen::MatrixXf::Identity(kPeople, kPeople);
  stats::TestPlan plan{stats::test_kinds({"lineages"})};
};

TEST_F(ModelFromMatrices, TwinsCountForLessThanUnrelatedPeople) {
  const engine::ScanModel unrelated(cohort, plan);
  const engine::ScanModel related(cohort, plan,
                                  {.mode = engine::Kinship::file,
                                   .panel = [](stats::PanelSize size) { return stats::Panel(kPeople, size.form); },
                                   .matrix = [this] { return twins; }});
  EXPECT_FALSE(unrelated.method().on_traits);
  EXPECT_EQ(related.kinship().kind(), stats::Covariance::Kind::dense);
  EXPECT_LT(log_p(related), std::log(1e-3));
  EXPECT_NEAR(log_p(related) / log_p(unrelated), 0.5, 0.15);
}

}  // namespace
}  // namespace composcan::test
