// Least squares of each cell type's log-ratio to a reference type.

#include "stats/scan/trait_regression.h"

namespace composcan::stats {
namespace {

class CellTypeTest final : public VariantTest {
 public:
  explicit CellTypeTest(const TestSetup& setup)
      : log_ratios_(setup.model.traits().phenotypes().log_ratios), regression_(setup.model, log_ratios_.values) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    return TraitRegression::columns_of_each({"beta.", "se.", "p."}, log_ratios_.names, true);
  }
  [[nodiscard]] Runner runner() const override { return regression_.runner(); }
  [[nodiscard]] Permuter permuter(std::size_t column) const override {
    return regression_.permuter(static_cast<Index>(column / TraitRegression::kColumns));
  }

 private:
  const NamedColumns& log_ratios_;
  TraitRegression regression_;
};

}  // namespace

extern const TestKind kCellTypes{
    .name = "cell-types",
    .use = TestKind::Use::on_request,
    .input = TestKind::Input::composition,
    .make = make_test<CellTypeTest>,
    .method = "Each cell type's log-ratio to a reference type was regressed on the dosage.",
    .finds = TestKind::Finds::shift};

}  // namespace composcan::stats
