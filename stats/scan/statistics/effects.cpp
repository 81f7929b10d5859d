// The slope of every cell type's and lineage's normal score on the dosage.

#include "stats/scan/trait_regression.h"

namespace composcan::stats {
namespace {

// Each sample's share of the traits' squared residuals, for all lineages alike and for the profile.
Matrix shares_of_spread(const NullModel& model, const TraitBlock& lineages) {
  const Matrix profile = model.traits().profile().columns();
  const Matrix shares =
      side_by_side(row_squares(lineages.directions),
                   matrix_product(model.whitened(profile).directions.cwiseAbs2(), column_squares(profile)));
  return scaled_columns(shares, shares.colwise().sum().cwiseInverse());
}

class EffectsTest final : public EachTraitTest {
 public:
  explicit EffectsTest(const TestSetup& setup)
      : EachTraitTest(setup.model, setup.model.traits().phenotypes().lineages, {"effect.", "effect_se.", "effect_p."}),
        shares_(shares_of_spread(setup.model, regression_.traits()), setup.model.space()) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    std::vector<TestColumn> columns = EachTraitTest::columns();
    columns.insert(columns.end(), {{{"lineage_inflation"}}, {{"profile_inflation"}}});
    return columns;
  }

  // The guards act only on small p-values, but a meta-analysis adds up large ones too. So it is told by how much
  // unequal spread inflates the variance of every variant's scores.
  [[nodiscard]] Runner runner() const override {
    return [this, slopes = regression_.runner()](VariantBatch& batch, Values values) {
      slopes(batch, values);
      for (std::size_t v = 0; v < batch.size(); ++v) {
        if (batch.collinear(v)) continue;
        const FittedVariances& variances = batch.shape(v).variances;
        double* out = values[v] + TraitRegression::kColumns * names_.size();
        for (const Index column : {0, 1}) out[column] = variances.empty() ? 1 : shares_.sum(variances, column);
      }
    };
  }

  [[nodiscard]] Matrix correlations() const override { return cross_product(regression_.traits().directions); }

 private:
  VarianceWeights shares_;
};

}  // namespace

extern const TestKind kEffects{
    .name = "effects",
    .use = TestKind::Use::by_own_flag,
    .input = TestKind::Input::composition,
    .make = make_test<EffectsTest>,
    .method = "Effects on cell types and lineages are in standard deviations of their normal scores for each allele.",
    .pooling = Pooling::lineage_effect};

}  // namespace composcan::stats
