// The slope of every cell type's and lineage's normal score on the dosage.

#include "stats/scan/trait_regression.h"

namespace composcan::stats {
namespace {

class EffectsTest final : public EachTraitTest {
 public:
  explicit EffectsTest(const TestSetup& setup)
      : EachTraitTest(setup.model, setup.model.traits().phenotypes().lineages, {"effect.", "effect_se.", "effect_p."}) {
  }

  [[nodiscard]] Matrix correlations() const override {
    const Matrix& directions = regression_.traits().directions;
    return directions.transpose() * directions;
  }
};

std::unique_ptr<VariantTest> make(const TestSetup& setup) { return std::make_unique<EffectsTest>(setup); }

}  // namespace

extern const TestKind kEffects{
    .name = "effects",
    .use = TestKind::Use::by_own_flag,
    .input = TestKind::Input::composition,
    .make = make,
    .method = "Effects on cell types and lineages are in standard deviations of their normal scores for each allele."};

}  // namespace composcan::stats
