// The slope of every cell type's and lineage's normal score on the dosage.

#include "stats/scan/trait_regression.h"

namespace composcan::stats {
namespace {

std::unique_ptr<VariantTest> make(const TestSetup& setup) {
  return std::make_unique<EachTraitTest>(setup.model, setup.model.traits().phenotypes().lineages,
                                         EachTraitTest::Prefixes{"effect.", "effect_se.", "effect_p."});
}

}  // namespace

extern const TestKind kEffects{
    .name = "effects",
    .use = TestKind::Use::by_own_flag,
    .input = TestKind::Input::composition,
    .make = make,
    .method = "Effects on cell types and lineages are in standard deviations of their normal scores for each allele."};

}  // namespace composcan::stats
