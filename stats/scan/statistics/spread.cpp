// Does the genotype make people vary more, or less? A t test of each sample's distance from its fitted centroid.

#include "stats/scan/trait_regression.h"

namespace composcan::stats {
namespace {

class SpreadTest final : public VariantTest {
 public:
  explicit SpreadTest(const TestSetup& setup) : regression_(setup.model, setup.model.traits().spread(setup.source)) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    return {{{"spread_beta", ColumnKind::slope, "spread"}},
            {{"spread_se", ColumnKind::standard_error, "spread"}},
            {{"spread_p", ColumnKind::p_value, "spread"}, true}};
  }
  [[nodiscard]] Runner runner() const override { return regression_.runner(); }
  [[nodiscard]] Permuter permuter(std::size_t) const override { return regression_.permuter(0); }

  [[nodiscard]] double cost_of_swap() const override { return 0; }

 private:
  TraitRegression regression_;
};

}  // namespace

extern const TestKind kSpread{
    .name = "spread",
    .use = TestKind::Use::by_default,
    .input = TestKind::Input::each_distance,
    .make = make_test<SpreadTest>,
    .method =
        "Changes in the variation between people were tested by regressing the normal score of each sample's distance "
        "from its fitted centroid on the dosage.",
    .finds = Finds::spread,
    .guarded = true,
    .conditional = true};

}  // namespace composcan::stats
