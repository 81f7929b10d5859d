#include "engine/survival/cox.h"

#include <algorithm>
#include <numbers>

#include "draw/summary_figures.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/permutations.h"

namespace composcan::engine {

const std::string& CellTypeCox::best_type() const {
  return std::ranges::min_element(effects, {}, [](const Effect& e) { return std::fmin(e.hazard.log_p(), 1); })
      ->cell_type;
}

CellTypeCox cell_type_cox(const ClinicalCohort& cohort, const std::string& reference_name, Log& log) {
  const std::vector<Index>& samples = cohort.complete();
  const stats::Outcomes outcomes = stats::outcomes_of(cohort.outcomes(), samples);
  const std::vector<stats::Covariate> covariates = cohort.covariates(samples, log);
  const NamedColumns ratios = log_ratios(cohort.composition(), reference_name, log);
  CellTypeCox cox{.reference = cohort.composition().cell_types[reference_type(cohort.composition(), reference_name)],
                  .n_samples = samples.size(),
                  .n_events = static_cast<std::size_t>(std::ranges::count_if(outcomes, &stats::Outcome::died))};
  std::ranges::transform(covariates, std::back_inserter(cox.covariates), &stats::Covariate::name);

  const Matrix adjustment = stats::cox_columns(covariates, outcomes);
  std::vector<double> p_values;
  std::string failure;
  for (Index type = 0; type < ratios.values.cols(); ++type) {
    CellTypeCox::Effect& effect = cox.effects.emplace_back(CellTypeCox::Effect{ratios.names[type]});
    const Matrix x = side_by_side(adjustment, select_block(ratios.values, samples, {type}));
    try {
      const stats::CoxFit fit = stats::fit_cox(outcomes, x);
      effect.hazard = fit.last_hazard_ratio();
      effect.proportional = stats::test_proportional_hazards(outcomes, x, fit);
      if (std::isnan(effect.hazard.se))
        throw stats::NoConvergence("its coefficient is infinite, or it is collinear with the covariates");
    } catch (const stats::NoConvergence& cause) {
      log.note("{} has no result: {}", io::in_quotes(effect.cell_type), failure = cause.what());
    }
    p_values.push_back(std::exp(effect.hazard.log_p()));
  }
  if (std::ranges::all_of(p_values, [](double p) { return std::isnan(p); })) {
    throw Error("{}: no cell type can be fitted, as {}. Use fewer covariates.", cohort.file(), failure);
  }
  const std::vector<double> adjusted = stats::holm(p_values);
  for (std::size_t i = 0; i < adjusted.size(); ++i) cox.effects[i].holm_p = adjusted[i];
  for (const CellTypeCox::Effect& e : cox.effects) {
    if (e.proportional.last_log_p < std::log(0.05 / static_cast<double>(cox.effects.size())))
      log.note("{}: its hazard ratio changes with time (ph_p = {}), so beta is an average", io::in_quotes(e.cell_type),
               io::short_probability(e.proportional.last_log_p));
  }
  return cox;
}

std::string cox_table(const CellTypeCox& cox) {
  io::RowWriter table;
  table.row({"cell_type", "beta", "se", "p_value", "holm_p", "ph_p", "ph_global_p"});
  for (const CellTypeCox::Effect& e : cox.effects) {
    const double log_p = e.hazard.log_p();
    table.text(e.cell_type).number<12>(e.hazard.log_ratio).number<12>(e.hazard.se);
    (log_p < -600 ? table.probability(log_p) : table.number<12>(std::exp(log_p))).number<12>(e.holm_p);
    table.probability(e.proportional.last_log_p).probability(e.proportional.global_log_p).end_row();
  }
  return std::string(table.view());
}

draw::Figure forest_figure(const CellTypeCox& cox) {
  Vector log_p(std::ssize(cox.effects));
  Vector log_ratio(log_p.size());
  for (Index k = 0; k < log_p.size(); ++k) {
    log_p[k] = cox.effects[k].hazard.log_p();
    log_ratio[k] = cox.effects[k].hazard.log_ratio;
  }
  // The chart has room for the most significant types only, and lists those by falling hazard ratio.
  std::vector<Index> order = ascending_order(log_p);
  const auto end_of_shown = order.begin() + std::min<Index>(std::ssize(order), draw::kMostChartRows);
  std::ranges::copy(sorted_by_key({order.begin(), end_of_shown}, -log_ratio), order.begin());

  std::vector<draw::ChartRow> rows;
  for (const Index k : order) {
    const CellTypeCox::Effect& e = cox.effects[k];
    const stats::RatioEstimate doubling{e.hazard.log_ratio * std::numbers::ln2, e.hazard.se * std::numbers::ln2};
    rows.push_back({.name = e.cell_type,
                    .value = doubling.log_ratio,
                    .low = std::log(doubling.low()),
                    .high = std::log(doubling.high()),
                    .stressed = e.holm_p < 0.05,
                    .remark = fmt::format("{}, Holm p = {:.2g}", doubling.text(), e.holm_p)});
  }
  return draw::row_chart(std::move(rows), 0, "Hazard ratio per doubling against " + cox.reference,
                         draw::RowValues::log_ratios);
}

}  // namespace composcan::engine
