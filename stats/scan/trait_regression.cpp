#include "stats/scan/trait_regression.h"

#include "stats/centring.h"
#include "stats/scan/splitting.h"

namespace composcan::stats {

TraitRegression::TraitRegression(NullModel& model, const Matrix& values)
    : model_(model), traits_(model.add_traits(values)), degrees_(model.degrees() - 1), tail_(degrees_) {}

Runner TraitRegression::runner() const {
  return [this](VariantBatch& batch, Values values) {
    for (std::size_t v = 0; v < batch.size(); ++v) {
      if (batch.collinear(v)) continue;
      double* out = values[v];
      for (Index trait = 0; trait < traits_.size(); ++trait, out += kColumns) {
        const double rho = correlation(batch, v, trait);
        const double length = traits_.lengths[trait];
        const double scale = batch.inverse_length(v);
        out[0] = rho * length * scale;
        out[1] = noise(rho) * length * scale;
        out[2] = std::isnan(length) ? length : log_p(rho);
      }
    }
  };
}

std::vector<TestColumn> TraitRegression::columns_of_each(const std::array<std::string, kColumns>& prefixes,
                                                         const std::vector<std::string>& names, bool is_main_p) {
  std::vector<TestColumn> columns;
  for (const std::string& name : names) {
    const std::string trait = without_spaces(name);
    columns.push_back({{prefixes[0] + trait, ColumnKind::slope, trait}});
    columns.push_back({{prefixes[1] + trait, ColumnKind::standard_error, trait}});
    columns.push_back({{prefixes[2] + trait, ColumnKind::p_value, trait}, is_main_p});
  }
  return columns;
}

Permuter TraitRegression::permuter(Index trait) const {
  return [this, trait](const Vector& dosages, Random random) {
    return splitting_p(traits_.directions.col(trait), residuals_of(dosages, model_.traits().basis()).normalized(),
                       squared_length, Shuffle::permute, random);
  };
}

}  // namespace composcan::stats
