#include <gmock/gmock.h>

#include "engine/samples/groups.h"
#include "stats/survival/cox.h"

namespace composcan::test {
namespace {

using ::testing::ElementsAre;

TEST(KaplanMeier, CountsTheCensoredAsAtRiskAtTheirOwnTime) {
  const auto steps = stats::kaplan_meier({{2, false}, {1, true}, {2, true}, {3, true}, {4, false}});
  ASSERT_EQ(steps.size(), 4);
  EXPECT_EQ(steps[1].at_risk, 4);
  EXPECT_TRUE(steps[1].censored);
  EXPECT_DOUBLE_EQ(steps[1].survival, 0.8 * 0.75);
  EXPECT_DOUBLE_EQ(steps[3].survival, 0.8 * 0.75 * 0.5);
}

// Observed less expected is 2 - (1/2 + 1/3), and its variance 1/4 + 2/9.
TEST(LogRank, MatchesTheSumByHand) {
  const double log_p = stats::score_test_log_p({{4, true}, {3, true}, {2, true}, {1, true}}, Vector{{0.0, 0, 1, 1}});
  EXPECT_NEAR(std::exp(log_p), std::erfc(7.0 / 6 / std::sqrt(2 * 17.0 / 36)), 1e-12);
}

TEST(Groups, TiedValuesStayTogetherAndRareCategoriesBecomeOne) {
  const auto names = [](const stats::Covariate& variable) { return engine::groups_of(variable, 3).names; };
  EXPECT_THAT(names({"", Vector{{6.0, 5, 4, 3, 2, 1, std::nan("")}}, {}}), ElementsAre("1 to 2", "3 to 4", "5 to 6"));
  EXPECT_THAT(names({"", Vector{{0.0, 0, 0, 0, 0, 0, 0, 1, 2}}, {}}), ElementsAre("0", "1", "2"));
  EXPECT_THAT(names({"", Vector{{0.0, 1, 1, 1, 1, 1}}, {}}), ElementsAre("0", "1"));
  const engine::SampleGroups many =
      engine::groups_of({"", Vector::LinSpaced(12, 0, 11), std::vector<std::string>(12, "x")}, 3);
  EXPECT_EQ(many.names.back(), "all others");
  EXPECT_EQ(many.members.back().size(), 5);
}

}  // namespace
}  // namespace composcan::test
