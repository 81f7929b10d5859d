#include "stats/study_overlap.h"

#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace composcan::test {
namespace {

struct OverlapDesign {
  Index n_variants = 3000;
  Index n_traits = 6;
  double ld = 0;                   // the correlation between neighbours
  std::uint32_t per_megabase = 1;  // variants
  double shared = 0;               // of the people
  double heritable = 0;            // the variance that true effects add to each z-score
};

class Overlap : public ::testing::Test {
 protected:
  stats::StudyOverlap draw(const OverlapDesign& d) {
    const auto field = [&] {
      Eigen::ArrayXXf z = Eigen::ArrayXXf::NullaryExpr(d.n_traits, d.n_variants, [&] { return normal_(random_); });
      for (Index v = 1; v < d.n_variants; ++v) z.col(v) = d.ld * z.col(v - 1) + std::sqrt(1 - d.ld * d.ld) * z.col(v);
      return z;
    };
    const Eigen::ArrayXXf common = std::sqrt(d.shared + d.heritable) * field();
    const Eigen::ArrayXXf ones = Eigen::ArrayXXf::Ones(d.n_traits, d.n_variants);
    std::vector<std::uint32_t> windows;
    for (std::uint32_t v = 0; v < d.n_variants; ++v) windows.push_back(v / d.per_megabase);
    return stats::test_overlap({common + std::sqrt(1 - d.shared) * field(), ones},
                               {common + std::sqrt(1 - d.shared) * field(), ones}, windows);
  }

  std::mt19937 random_{1};
  std::normal_distribution<float> normal_;
};

TEST_F(Overlap, FindsATenthOfThePeople) {
  const stats::StudyOverlap found = draw({.n_variants = 10'000, .ld = 0.5, .shared = 0.1});
  EXPECT_NEAR(found.correlation, 0.1, 0.03);  // four standard errors
  EXPECT_NEAR(found.excess, 0.1, 0.03);
  EXPECT_LT(found.log_p, std::log(1e-6));
  EXPECT_LT(draw({.n_variants = 2000, .per_megabase = 2000, .shared = 0.8}).log_p, std::log(1e-4));
}

TEST_F(Overlap, LdFewVariantsAndTrueEffectsAreNoOverlap) {
  for (const OverlapDesign& design :
       {OverlapDesign{.n_variants = 200}, OverlapDesign{.n_variants = 400, .heritable = 1},
        OverlapDesign{.n_variants = 400, .ld = 0.9, .heritable = 0.2},
        OverlapDesign{.n_variants = 400, .ld = 0.995, .per_megabase = 4, .heritable = 1},
        OverlapDesign{.n_variants = 400, .ld = 0.999, .per_megabase = 400, .heritable = 4},
        OverlapDesign{.n_variants = 400, .n_traits = 1, .ld = 0.999, .per_megabase = 400}}) {
    int n_below = 0;
    for (int study = 0; study < 200; ++study) n_below += draw(design).log_p < std::log(0.01) ? 1 : 0;
    EXPECT_LE(n_below, 7) << design.ld;  // 2 are expected of an exact test, and 8 have a probability of 0.001
  }
}

}  // namespace
}  // namespace composcan::test
