#include "engine/survival/curves.h"

#include <algorithm>

#include "engine/samples/groups.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/survival/cox.h"

namespace composcan::engine {
namespace {

double log_rank_log_p(const stats::Outcomes& outcomes, const SampleGroups& groups) {
  Matrix indicators = Matrix::Zero(std::ssize(outcomes), std::ssize(groups.members));
  std::vector<Index> samples;
  for (Index g = 0; g < indicators.cols(); ++g) {
    for (const Index i : groups.members[g]) indicators(i, g) = 1;
    std::ranges::copy(groups.members[g], std::back_inserter(samples));
  }
  return stats::score_test_log_p(stats::outcomes_of(outcomes, samples),
                                 select_rows(indicators.rightCols(indicators.cols() - 1), samples));
}

draw::SurvivalCurve curve_of(std::string name, const stats::Outcomes& outcomes) {
  draw::SurvivalCurve curve{std::move(name), {}};
  for (const stats::SurvivalStep& step : stats::kaplan_meier(outcomes))
    curve.steps.push_back({step.time, step.survival, step.at_risk, step.censored});
  return curve;
}

}  // namespace

draw::Figure curves_figure(const ClinicalCohort& cohort, const ClinicalOptions& options,
                           const std::string& type_or_column) {
  constexpr int kThirds = 3;
  const Composition& composition = cohort.composition();
  const std::optional<std::size_t> type = io::find_name(composition.cell_types, type_or_column);
  const stats::Covariate variable = type
                                        ? stats::Covariate{composition.cell_types[*type] + ", % of cells",
                                                           100 * composition.proportions.col(static_cast<Index>(*type)),
                                                           {}}
                                        : cohort.column(type_or_column);
  const SampleGroups groups = groups_of(variable, kThirds);
  std::vector<draw::SurvivalCurve> curves;
  for (std::size_t g = 0; g < groups.names.size(); ++g)
    curves.push_back(curve_of(groups.names[g], stats::outcomes_of(cohort.outcomes(), groups.members[g])));
  const std::string test =
      curves.size() > 1 ? "Log-rank p = " + io::short_probability(log_rank_log_p(cohort.outcomes(), groups)) : "";
  return draw::survival_curves(std::move(curves), variable.name, options.time, test);
}

}  // namespace composcan::engine
