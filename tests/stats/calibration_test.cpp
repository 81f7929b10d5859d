#include <gtest/gtest.h>

#include "tests/calibration/nulls.h"
#include "tests/calibration/power.h"
#include "tests/calibration/relatives.h"

namespace composcan::test {
namespace {

class Calibration : public ::testing::TestWithParam<std::size_t> {};

// 60 false positives are expected, with a standard deviation of 8.
TEST_P(Calibration, NoTestIsInflatedAtOneInAThousand) {
  const Null null = scan_nulls().at(GetParam());
  const Rates rates = rejection_rates(null, 4, 15'000, {1e-3, 0.05});
  for (const char* column :
       {"distance_p", "kernel_p", "spread_p", "lineage_p", "profile_p", "p_value", "interaction_p"}) {
    EXPECT_LT(rates.at(column)[0], 1.6e-3) << null.name << ", " << column;
    EXPECT_GT(rates.at(column)[1], 0.025) << null.name << ", " << column;
  }
  if (null.fst > 0 && null.population_spread > 1 && !null.cline && null.minority == 0.5) {
    EXPECT_GT(rates.at("published distance_p")[0], 5e-3) << "this null must be one that fools the unadjusted method";
  }
}

INSTANTIATE_TEST_SUITE_P(Nulls, Calibration, ::testing::Range(std::size_t{0}, scan_nulls().size()));

// 60 false positives are expected here too.
TEST(LargeCohortCalibration, AnchoredTestsHoldTheirLevel) {
  const Rates rates =
      rejection_rates({.n_samples = 1200, .fst = 0.05, .population_spread = 1.5}, 4, 15'000, {1e-3, 0.05});
  for (const char* column :
       {"distance_p", "kernel_p", "spread_p", "lineage_p", "profile_p", "p_value", "interaction_p"}) {
    EXPECT_LT(rates.at(column)[0], 1.6e-3) << column;
    EXPECT_GT(rates.at(column)[1], 0.025) << column;
  }
}

TEST(InteractionCalibration, AMainEffectIsNoInteraction) {
  for (const Null& null : interaction_nulls())
    EXPECT_LT(rejection_rates(null, 30, 500, {0.01}).at("interaction_p")[0], 0.015) << null.name;
}

// 200 false positives are expected at 0.01, in LD.
TEST(RelativesCalibration, TheDefaultHoldsItsLevelWhereIndependenceDoesNot) {
  const Rates rates = Population::with_pairs(200, 90, 7000).rejection_rates(6, {0.01});
  for (const char* column :
       {"distance_p", "kernel_p", "spread_p", "lineage_p", "profile_p", "p_value", "interaction_p"})
    EXPECT_LT(rates.at(column)[0], 0.016) << column;
  EXPECT_GT(rates.at("p_value")[0], 0.005);
  EXPECT_GT(rates.at("unadjusted p_value")[0], 0.03);
}

TEST(RelativesCalibration, AStrongLocusIsNotTakenForStructure) {
  EXPECT_LE(Population::with_pairs(150, 0, 6000).share_mixed(40, 3), 0.1);
}

TEST(Power, EachTestFindsItsOwnKindOfSignal) {
  const auto shift = power({.factors = {{"Myeloid", 1.7}}}, {}, 6, 5e-8);
  const auto one_type = power({.factors = {{"Macrophages_M1", 3.5}}}, {}, 6, 5e-8);
  const auto spread = power({.spread = 1.7}, {}, 6, 5e-8);
  EXPECT_GT(shift.at("kernel_p"), 0.8);
  EXPECT_GT(one_type.at("lineage_p"), 0.8);
  EXPECT_GT(one_type.at("profile_p"), 0.8);
  EXPECT_GT(spread.at("distance_p"), 0.8);
  EXPECT_GT(spread.at("spread_p"), 0.8);
  EXPECT_LT(shift.at("spread_p"), 0.5);
}

}  // namespace
}  // namespace composcan::test
