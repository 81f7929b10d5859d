#include "engine/survival/landmark.h"

#include <algorithm>

#include "draw/summary_figures.h"
#include "engine/composition/metric.h"
#include "engine/figure_file.h"
#include "io/tables/text_output.h"
#include "stats/association/permanova.h"
#include "stats/survival/svm.h"

namespace composcan::engine {
namespace {

// Samples that were censored before the horizon are in neither group.
struct Groups {
  double years;
  std::vector<Index> samples;
  std::vector<int> is_long;

  [[nodiscard]] std::ptrdiff_t n_short() const { return std::ranges::count(is_long, 0); }
};

std::vector<Groups> landmark_groups(const ClinicalCohort& cohort, const LandmarkOptions& options, Log& log) {
  std::vector<Groups> all;
  for (const double years : options.years) {
    Groups groups{years, {}, {}};
    for (const Index sample : cohort.complete()) {
      const bool outlived = cohort.outcomes()[sample].time > years * options.time_per_year;
      if (!outlived && !cohort.outcomes()[sample].died) continue;
      groups.samples.push_back(sample);
      groups.is_long.push_back(outlived ? 1 : 0);
    }
    const std::ptrdiff_t n_long = std::ssize(groups.samples) - groups.n_short();
    if (std::min(n_long, groups.n_short()) >= 2) {
      all.push_back(std::move(groups));
    } else {
      log.note("{} years is left out: {} died by then and {} lived longer, and each group needs two", years,
               groups.n_short(), n_long);
    }
  }
  if (all.empty()) {
    throw Error(
        "{}: no horizon has both long and short survivors. Choose other --years; if times are not in days, give "
        "--time-per-year.",
        cohort.file());
  }
  return all;
}

}  // namespace

void compare_at_landmarks(const SurvivalOptions& survival, const LandmarkOptions& options, Log& log) {
  const std::vector<Metric> metrics = parse_metrics(survival.metrics, !survival.composition.tree.empty());
  const ClinicalCohort cohort(survival.composition, survival.clinical, log);
  const Composition& composition = cohort.composition();
  const stats::PermutationOptions permutations{options.permutations, survival.seed};
  io::RowWriter table;
  table.row({"years", "method", "model", "n", "n_short", "statistic", "p_value", "permutations", "r2", "majority_share",
             "adjusted_for"});
  std::vector<draw::ChartRow> chart;
  const auto add_row = [&](const Groups& groups, const char* method, const std::string& model, double statistic,
                           const stats::PermutationResult& test) -> io::RowWriter& {
    const double significance = -std::log10(test.p);
    chart.push_back({.name = fmt::format("{} year{}, {}", groups.years, groups.years == 1 ? "" : "s",
                                         method == std::string_view("svm") ? "SVM, unadjusted" : model),
                     .value = significance,
                     .high = significance,
                     .stressed = test.p < 0.05,
                     .remark = fmt::format("p = {:.2g}", test.p)});
    table.number(groups.years).text(method).text(model).integer(std::ssize(groups.samples)).integer(groups.n_short());
    return table.number<12>(statistic).number<12>(test.p).integer(test.count);
  };
  const auto runs = [&](const char* method) { return std::ranges::count(options.methods, method) > 0; };

  MetricDistances distances(composition);
  for (const Groups& groups : landmark_groups(cohort, options, log)) {
    const Index n = std::ssize(groups.samples);
    const Vector is_long = Eigen::Map<const Eigen::VectorXi>(groups.is_long.data(), n).cast<double>();
    const stats::TestDesign design{{"long survival", is_long, {}}, cohort.covariates(groups.samples, log)};
    std::string adjusted_for;
    for (const stats::Covariate& covariate : design.covariates)
      adjusted_for += (adjusted_for.empty() ? "" : ",") + covariate.name;
    for (const Metric& metric : runs("permanova") ? metrics : std::vector<Metric>{}) {
      const stats::AssociationResult result = stats::permanova(
          select_block(distances.distances(metric, false), groups.samples, groups.samples), design, permutations);
      add_row(groups, "permanova", metric.name, result.statistic, result.permutations)
          .number<12>(result.details[0].second)
          .text("NA")
          .text(adjusted_for.empty() ? "none" : adjusted_for)
          .end_row();
    }
    if (!runs("svm")) continue;
    const Index reference = reference_type(composition, survival.reference_type);
    Matrix features = select_rows(all_log_ratios(composition, reference), groups.samples);
    features.col(reference) = features.col(features.cols() - 1);
    const stats::SvmTest svm =
        stats::cross_validated_svm(features.leftCols(features.cols() - 1), groups.is_long, permutations);
    add_row(groups, "svm", "log-ratios", svm.accuracy, svm.permutations)
        .text("NA")
        .number<12>(std::max(is_long.mean(), 1 - is_long.mean()))
        .text("none")
        .end_row();
  }
  io::write_file(survival.out, table.view());
  write_figure(survival.plot,
               draw::row_chart(std::move(chart), -std::log10(0.05), "−log₁₀ p, long against short survival"));
}

}  // namespace composcan::engine
