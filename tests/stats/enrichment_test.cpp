#include "stats/enrichment.h"

#include <gmock/gmock.h>

#include "stats/trend_test.h"
#include "support/random.h"

namespace composcan::test {
namespace {

TEST(Leads, AreThinnedBestFirstWithinAChromosome) {
  const std::vector<stats::Site> loci{{1, 1000}, {1, 1500}, {1, 1501}, {2, 1000}, {1, 499}, {1, 2001}};
  EXPECT_THAT(stats::thin_to_leads(loci, 500), ::testing::ElementsAre(0, 2, 3, 4));
}

TEST(ShiftTest, EqualsRotatingOneByOne) {
  Random random(1);
  for (const auto& [size, n_leads] : {std::pair<std::size_t, std::size_t>(1009, 600), {300'007, 7}}) {
    std::vector<std::uint8_t> indicators(size);
    for (std::uint8_t& indicator : indicators) indicator = random.uniform() < 0.6 ? 1 : 0;
    std::vector<std::size_t> leads{size - 1};
    while (leads.size() < n_leads) leads.push_back(random.below(size));
    const auto count = [&](std::size_t rotation) {
      unsigned sum = 0;
      for (const std::size_t lead : leads) sum += indicators[(lead + rotation) % indicators.size()];
      return sum;
    };
    const std::size_t step = std::max<std::size_t>(size / 100'000, 1);
    const std::size_t n_rotations = size / step;
    const unsigned observed = count(0);
    double as_many = 0;
    for (std::size_t k = 0; k < n_rotations; ++k) as_many += count(k * step) >= observed ? 1 : 0;
    const stats::ShiftTest::Result result = stats::ShiftTest(indicators).test(leads);
    EXPECT_EQ(result.observed, observed);
    EXPECT_DOUBLE_EQ(result.p, as_many / static_cast<double>(n_rotations));
  }
}

// The second study is significant with a probability that is linear in u, and then also at more of the leads.
TEST(TrendTest, TellsAnExcessOfLeadsFromATrend) {
  constexpr std::size_t kSize = 200'000;
  Random random(2);
  std::vector<std::uint16_t> strengths;
  std::vector<std::size_t> leads;
  std::vector<std::uint32_t> blocks;
  std::array<std::vector<std::uint8_t>, 3> significant;
  for (std::size_t v = 0; v < kSize; ++v) {
    const double u = -std::log(random.uniform());
    strengths.push_back(static_cast<std::uint16_t>(4096 * u));
    blocks.push_back(static_cast<std::uint32_t>(v / 500));
    if (u > 5) leads.push_back(v);
    const std::array rates{0.05, 0.03 + 0.02 * u, u > 5 ? 0.1 : 0.05};
    for (std::size_t k = 0; k < rates.size(); ++k) significant[k].push_back(random.uniform() < rates[k] ? 1 : 0);
  }
  const auto found = [&](std::size_t k) {
    const stats::TrendTest test = stats::test_beyond_trend(strengths, significant[k], blocks, leads);
    return std::pair(test.genome_log_p < std::log(0.001), test.adjusted_log_p < std::log(0.001));
  };
  EXPECT_EQ(found(0), std::pair(false, false));
  EXPECT_EQ(found(1), std::pair(true, false));
  EXPECT_EQ(found(2), std::pair(false, true));
}

}  // namespace
}  // namespace composcan::test
