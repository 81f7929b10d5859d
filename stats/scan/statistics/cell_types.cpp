// Least squares of each cell type's log-ratio to a reference type.

#include "stats/scan/trait_regression.h"

namespace composcan::stats {
namespace {

std::unique_ptr<VariantTest> make_cell_types(const TestSetup& setup) {
  return std::make_unique<EachTraitTest>(setup.model, setup.model.traits().phenotypes().log_ratios,
                                         EachTraitTest::Prefixes{"beta.", "se.", "p."});
}

}  // namespace

extern const TestKind kCellTypes{
    .name = "cell-types",
    .use = TestKind::Use::on_request,
    .input = TestKind::Input::composition,
    .make = make_cell_types,
    .method = "Each cell type's log-ratio to a reference type was regressed on the dosage.",
    .pooling = Pooling::none,  // each study may have had another reference type
    .finds = Finds::shift,
    .guarded = true};

}  // namespace composcan::stats
