#include <gtest/gtest.h>

#include "tests/calibration/scenarios.h"

namespace composcan::test {
namespace {

class Calibration : public ::testing::TestWithParam<std::size_t> {};

// 60 false positives are expected, with a standard deviation of 8.
TEST_P(Calibration, NoTestIsInflatedAtOneInAThousand) {
  const Scenario scenario = null_scenarios().at(GetParam());
  const Rates rates = rejection_rates(scenario, 4, 15'000, {1e-3, 0.05});
  for (const char* column : {"distance_p", "kernel_p", "p_value", "interaction_p"}) {
    EXPECT_LT(rates.at(column)[0], 1.6e-3) << scenario.name << ", " << column;
    EXPECT_GT(rates.at(column)[1], 0.025) << scenario.name << ", " << column;
  }
  if (scenario.fst > 0 && scenario.population_spread > 1 && !scenario.cline) {
    EXPECT_GT(rates.at("published distance_p")[0], 5e-3) << "this null must be one that fools the unadjusted method";
  }
}

INSTANTIATE_TEST_SUITE_P(Nulls, Calibration, ::testing::Range(std::size_t{0}, null_scenarios().size()));

TEST(Power, EachTestFindsItsOwnKindOfSignal) {
  const Rates shift = rejection_rates({.shift_per_allele = 1.6}, 6, 1, {5e-8});
  const Rates spread = rejection_rates({.spread_per_allele = 1.35}, 6, 1, {5e-8});
  EXPECT_GT(shift.at("kernel_p")[0], 0.8);
  EXPECT_GT(spread.at("distance_p")[0], 0.8);
  EXPECT_LT(spread.at("kernel_p")[0], 0.5);
}

}  // namespace
}  // namespace composcan::test
