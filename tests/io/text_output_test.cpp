#include "io/tables/text_output.h"

#include <cmath>
#include <numbers>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/random.h"

namespace composcan::test {
namespace {

template <int kDigits>
std::string printed(double value) {
  char text[io::kLongestNumber];
  return {text, io::print_number<kDigits>(text, value)};
}

TEST(PrintNumber, EqualsPrintf) {
  Random random(1);
  std::vector<double> values{0, 1, -1, 10, 0.1, 1e-4, 9.9999996e-5, 999999.7, 123456, 100000, 0.5, 1e39, 1e-300, 1e22};
  while (values.size() < 20'000) values.push_back(random.normal() * std::pow(10, 15 * random.normal()));
  for (const double value : values) {
    ASSERT_EQ(printed<6>(value), fmt::format("{:.6g}", value));
    ASSERT_NEAR(std::stod(printed<12>(value)), value, 5.01e-12 * std::abs(value));
  }
  EXPECT_EQ(printed<12>(0.123456789012345), "0.123456789012");
  EXPECT_EQ(printed<6>(std::nan("")), "NA");
}

TEST(Probabilities, SurviveBeyondTheRangeOfADouble) {
  EXPECT_EQ(io::probability_text(std::log(3.1) - 412 * std::numbers::ln10), "3.1e-412");
  EXPECT_NEAR(io::parse_log_probability("1.8E-3796"), std::log(1.8) - 3796 * std::numbers::ln10, 1e-9);
  EXPECT_TRUE(std::isnan(io::parse_log_probability("NA")));
}

TEST(Cells, UsersTextStaysOneCellOfText) {
  EXPECT_EQ(io::as_cell("a\tb\nc"), "a b c");
  EXPECT_EQ(io::as_cell("5\" pipe"), "\"5\"\" pipe\"");
  EXPECT_EQ(io::as_cell("=1+1"), "'=1+1");
  EXPECT_EQ(io::as_cell("-17"), "-17");
}

}  // namespace
}  // namespace composcan::test
