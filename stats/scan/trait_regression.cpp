#include "stats/scan/trait_regression.h"

namespace composcan::stats {

TraitRegression::TraitRegression(NullModel& model, const Matrix& values)
    : model_(model),
      traits_(model.add_traits(values)),
      degrees_(model.degrees() - 1),
      tail_(degrees_),
      guard_(traits_, model.space()) {}

double TraitRegression::log_p(VariantBatch& batch, std::size_t variant, Index trait) const {
  const double rho = correlation(batch, variant, trait);
  const double own = log_p(rho);
  if (own >= kLogNotableP) return own;
  return guard_.guarded(own, rho, trait, batch.shape(variant), [this](double other) { return log_p(other); });
}

Runner TraitRegression::runner() const {
  return [this](VariantBatch& batch, Values values) {
    for (std::size_t v = 0; v < batch.size(); ++v) {
      if (batch.collinear(v)) continue;
      double* out = values[v];
      for (Index trait = 0; trait < traits_.size(); ++trait, out += kColumns) {
        const double rho = correlation(batch, v, trait);
        const double length = traits_.lengths[trait];
        const double scale = batch.inverse_length(v, traits_.first + trait);
        out[0] = rho * length * scale;
        out[1] = noise(rho) * length * scale;
        out[2] = std::isnan(length) ? length : log_p(batch, v, trait);
      }
    }
  };
}

std::vector<TestColumn> EachTraitTest::columns() const {
  std::vector<TestColumn> columns;
  for (const std::string& name : names_) {
    const std::string trait = without_spaces(name);
    columns.push_back({{prefixes_[0] + trait, ColumnKind::slope, trait}});
    columns.push_back({{prefixes_[1] + trait, ColumnKind::standard_error, trait}});
    columns.push_back({{prefixes_[2] + trait, ColumnKind::p_value, trait}, true});
  }
  return columns;
}

Permuter TraitRegression::permuter(Index trait) const {
  return model_.permuter(traits_.directions.col(trait), squared_length);
}

}  // namespace composcan::stats
