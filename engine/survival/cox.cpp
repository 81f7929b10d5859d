#include "engine/survival/cox.h"

#include <algorithm>
#include <numbers>

#include "draw/summary_figures.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/permutations.h"
#include "stats/ratio_estimate.h"
#include "stats/survival/cox.h"
#include "stats/tails.h"

namespace composcan::engine {
namespace {

// Such a level's coefficient is minus infinity.
void refuse_level_without_events(const stats::Covariate& covariate, const stats::Outcomes& outcomes,
                                 const std::string& file) {
  std::vector<bool> has_event(covariate.levels.size());
  for (Index i = 0; i < covariate.values.size() && covariate.categorical(); ++i) {
    if (outcomes[i].died) has_event[static_cast<std::size_t>(covariate.values[i])] = true;
  }
  for (std::size_t level = 0; level < has_event.size(); ++level) {
    if (has_event[level]) continue;
    throw Error(
        "{}, column {}: the category {} has no events, so no model can be fitted. Merge it with another, or leave the "
        "column out of --covar-name.",
        file, io::in_quotes(covariate.name), io::in_quotes(covariate.levels[level]));
  }
}

}  // namespace

const std::string& CellTypeCox::best_type() const {
  return std::ranges::min_element(effects, {}, [](const Effect& e) { return std::fmin(e.log_p, 1); })->cell_type;
}

CellTypeCox cell_type_cox(const ClinicalCohort& cohort, const std::string& reference_name, Log& log) {
  const std::vector<Index> samples = stats::by_falling_time(cohort.outcomes(), cohort.complete());
  const stats::Outcomes outcomes = stats::outcomes_of(cohort.outcomes(), samples);
  const std::vector<stats::Covariate> covariates = cohort.covariates(samples, log);
  const NamedColumns ratios = log_ratios(cohort.composition(), reference_name, log);
  CellTypeCox cox{.reference = cohort.composition().cell_types[reference_type(cohort.composition(), reference_name)],
                  .n_samples = samples.size(),
                  .n_events = static_cast<std::size_t>(std::ranges::count_if(outcomes, &stats::Outcome::died))};
  std::ranges::transform(covariates, std::back_inserter(cox.covariates), &stats::Covariate::name);

  Matrix x = stats::independent_columns(covariates, std::ssize(samples));
  x.conservativeResize(Eigen::NoChange, x.cols() + 1);
  std::vector<double> p_values;
  std::string failure;
  for (Index type = 0; type < ratios.values.cols(); ++type) {
    CellTypeCox::Effect& effect = cox.effects.emplace_back(CellTypeCox::Effect{ratios.names[type]});
    x.rightCols<1>() = ratios.values(samples, type);
    try {
      const stats::CoxFit fit = stats::fit_cox(outcomes, x);
      effect.beta = fit.beta.tail<1>()[0];
      effect.se = fit.standard_errors.tail<1>()[0];
      effect.log_p = stats::log_two_sided_normal_tail(effect.beta / effect.se);
    } catch (const stats::NoConvergence& cause) {
      log.note("{} has no result: {}", io::in_quotes(effect.cell_type), failure = cause.what());
    }
    p_values.push_back(std::exp(effect.log_p));
  }
  if (std::ranges::all_of(p_values, [](double p) { return std::isnan(p); })) {
    for (const stats::Covariate& covariate : covariates)
      refuse_level_without_events(covariate, outcomes, cohort.file());
    throw Error("{}: no cell type can be fitted, as {}. Merge categories that have no events, or use fewer covariates.",
                cohort.file(), failure);
  }
  const std::vector<double> adjusted = stats::holm(p_values);
  for (std::size_t i = 0; i < adjusted.size(); ++i) cox.effects[i].holm_p = adjusted[i];
  return cox;
}

std::string cox_table(const CellTypeCox& cox) {
  io::RowWriter table;
  table.row({"cell_type", "beta", "se", "p_value", "holm_p"});
  for (const CellTypeCox::Effect& e : cox.effects) {
    table.text(e.cell_type).number<12>(e.beta).number<12>(e.se);
    (e.log_p < -600 ? table.probability(e.log_p) : table.number<12>(std::exp(e.log_p))).number<12>(e.holm_p).end_row();
  }
  return std::string(table.view());
}

draw::Figure forest_figure(const CellTypeCox& cox) {
  std::vector<CellTypeCox::Effect> effects = cox.effects;
  std::erase_if(effects, [](const CellTypeCox::Effect& e) { return std::isnan(e.beta); });
  std::ranges::stable_sort(effects, {}, &CellTypeCox::Effect::log_p);
  std::ranges::stable_sort(std::span(effects).first(std::min(effects.size(), draw::kMostChartRows)), std::greater(),
                           &CellTypeCox::Effect::beta);
  std::vector<draw::ChartRow> rows;
  for (const CellTypeCox::Effect& e : effects) {
    const stats::RatioEstimate doubling{e.beta * std::numbers::ln2, e.se * std::numbers::ln2};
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
