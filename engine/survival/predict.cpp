#include "engine/survival/predict.h"

#include <algorithm>

#include "draw/summary_figures.h"
#include "engine/figure_file.h"
#include "engine/survival/risk_models.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/quantiles.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

// Without any model named: the nearest-neighbour kernel that Huang et al. found best.
ModelChoice choose_models(const SurvivalOptions& survival, const PredictOptions& options) {
  const bool has_tree = !survival.composition.tree.empty();
  std::vector<std::string> names = survival.metrics;
  if (names.empty() && options.baseline_types.empty()) names = {parse_metrics({}, has_tree)[0].name + "+knn:40:0.25"};
  return {names.empty() ? std::vector<Metric>{} : parse_metrics(names, has_tree), options.baseline_types,
          survival.reference_type};
}

std::vector<stats::Split> read_splits(const std::filesystem::path& path, const ClinicalCohort& cohort) {
  const io::SampleTable table = io::read_sample_table(path);
  std::vector<io::SampleId> ids;
  for (const Index sample : cohort.complete()) ids.push_back(cohort.composition().ids[sample]);
  Log quiet;
  SampleJoin join(ids, cohort.composition().file, quiet);
  const Rows rows = join.rows(join.intersect(table.ids, table.file));
  const Rows samples = join.rows(SampleJoin::kOwnTable);
  if (rows.size() < ids.size()) {
    throw Error("{}: it lacks {} of the {} analysed samples. Give each a row.", table.file, ids.size() - rows.size(),
                ids.size());
  }
  std::vector<stats::Split> splits;
  for (const io::Column& column : table.columns) {
    stats::Split& split = splits.emplace_back();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double mark = table.number(column, rows[i]);
      if (mark != 0 && mark != 1)
        throw Error("{}: write 1 for a training sample and 0 for a test sample.", table.place(column, rows[i]));
      (mark == 1 ? split.training : split.test).push_back(static_cast<Index>(samples[i]));
    }
  }
  return splits;
}

stats::Prediction predict_or_explain(const stats::RiskModel& model, const stats::Outcomes& outcomes,
                                     const stats::Split& split, const std::string& place) {
  try {
    return stats::predict(model, outcomes, split);
  } catch (const stats::NoConvergence& cause) {
    throw Error("{}: in the training samples, {}. Use fewer covariates.", place, cause.what());
  }
}

std::vector<double> without_nan(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

class Evaluation {
 public:
  Evaluation(stats::Outcomes outcomes, std::vector<stats::Split> splits, stats::PermutationOptions shuffles, Log& log)
      : outcomes_(std::move(outcomes)), splits_(std::move(splits)), shuffles_(shuffles), log_(log) {
    by_split.row({"model", "split", "c_index", "variance"});
  }

  void add(const std::string& name, const stats::RiskModel& model) {
    std::vector<stats::Prediction> predictions(splits_.size());
    parallel_for(std::ssize(splits_), [&](std::ptrdiff_t s) {
      predictions[s] = predict_or_explain(model, outcomes_, splits_[s], fmt::format("{}, split {}", name, s + 1));
    });
    Model& own = models_.emplace_back(Model{name});
    for (std::size_t s = 0; s < splits_.size(); ++s) {
      own.c.push_back(stats::concordance(stats::outcomes_of(outcomes_, splits_[s].test), predictions[s].risks));
      by_split.text(name).integer(s + 1).number<12>(own.c[s]).number(predictions[s].variance).end_row();
    }
    const std::vector<double> scores = without_nan(own.c);
    if (scores.empty())
      throw Error("No split has a test sample that died before another, so C is undefined. More events are needed.");
    if (scores.size() < splits_.size())
      log_.note("{}: {} splits have no comparable pair, and no C", name, splits_.size() - scores.size());

    const auto at_bound = std::ranges::count_if(predictions, &stats::Prediction::at_lower_bound);
    const double p =
        shuffles_.count > 0 ? stats::outcome_shuffle_test(model, outcomes_, splits_, shuffles_).p : std::nan("");
    const auto at = [&](double level) { return stats::quantile(scores, level); };
    own.cells.text(name).number(at(0.25)).number(at(0.5)).number(at(0.75)).integer(at_bound).number(p);
    own.cells.probability(stats::proportional_hazards_of_risks(outcomes_, splits_, predictions));
    boxes.push_back({name, at(0.5), at(0), at(1), at(0.25), at(0.75), false, fmt::format("{:.3f}", at(0.5))});
    log_.note("{}: median C {:.3f} (quartiles {:.3f}, {:.3f}){}{}", name, at(0.5), at(0.25), at(0.75),
              std::isnan(p) ? "" : fmt::format("; shuffling outcomes, p = {:.3g}", p),
              at_bound == 0 ? "" : fmt::format("; the variance cannot be told from 0 in {} splits", at_bound));
  }

  // Each model is compared with that of the covariates alone, split by split.
  [[nodiscard]] std::string summary() {
    io::RowWriter table;
    table.row({"model", "c_q25", "c_median", "c_q75", "splits_at_lower_bound", "shuffle_p", "ph_p", "gain_q25",
               "gain_median", "gain_q75"});
    const Model* covariates = models_.size() > 1 && models_.back().name == kCovariatesModel ? &models_.back() : nullptr;
    for (Model& model : models_) {
      std::vector<double> gains(model.c.size(), std::nan(""));
      if (covariates != nullptr && &model != covariates)
        std::ranges::transform(model.c, covariates->c, gains.begin(), std::minus());
      gains = without_nan(gains);
      const auto at = [&](double level) { return gains.empty() ? std::nan("") : stats::quantile(gains, level); };
      model.cells.number(at(0.25)).number(at(0.5)).number(at(0.75));
      table.written(model.cells.view().substr(0, model.cells.view().size() - 1)).end_row();
      if (!gains.empty())
        log_.note("{} adds {:+.3f} to the C of the covariates alone (quartiles {:+.3f}, {:+.3f})", model.name, at(0.5),
                  at(0.25), at(0.75));
    }
    return std::string(table.view());
  }

  io::RowWriter by_split;
  std::vector<draw::ChartRow> boxes;

 private:
  struct Model {
    std::string name;
    std::vector<double> c;  // in each split
    io::RowWriter cells;    // the first of its row of the summary
  };

  std::vector<Model> models_;
  stats::Outcomes outcomes_;
  std::vector<stats::Split> splits_;
  stats::PermutationOptions shuffles_;
  Log& log_;
};

// Each model is fitted to all samples with an outcome, and scores the others.
std::string risk_scores(const ClinicalCohort& cohort, const ModelChoice& choice) {
  const ClinicalCohort::Everyone all = cohort.everyone();
  const std::vector<Index> samples = index_range(std::ssize(all.outcomes));
  stats::Split split;
  stats::Outcomes outcomes;
  for (const Index sample : samples) {
    (all.outcomes[sample] ? split.training : split.test).push_back(sample);
    outcomes.push_back(all.outcomes[sample].value_or(stats::Outcome{.time = 0, .entry = 0}));
  }
  if (split.test.empty())
    throw Error("{}: every usable sample has an outcome, so there is none to score. Leave out --scores.",
                cohort.file());
  io::RowWriter table;
  table.row({"model", "sample", "risk"});
  Log quiet;
  const auto score = [&](const std::string& name, const stats::RiskModel& model) {
    const Vector risks = predict_or_explain(model, outcomes, split, name).risks;
    for (Index i = 0; i < risks.size(); ++i)
      table.text(name).text(all.composition.ids[split.test[i]].label()).number<12>(risks[i]).end_row();
  };
  for_each_risk_model(choice, all.composition, samples, stats::cox_columns(all.covariates, outcomes), quiet, score);
  return std::string(table.view());
}

}  // namespace

void predict_survival(const SurvivalOptions& survival, const PredictOptions& options, Log& log) {
  const ModelChoice choice = choose_models(survival, options);
  const ClinicalCohort cohort(survival.composition, survival.clinical, log);
  const std::vector<Index>& samples = cohort.complete();
  const std::string scores = options.scores.empty() ? "" : risk_scores(cohort, choice);
  Evaluation evaluation(stats::outcomes_of(cohort.outcomes(), samples),
                        options.split_file.empty()
                            ? stats::random_splits(std::ssize(samples), options.splits, survival.seed)
                            : read_splits(options.split_file, cohort),
                        {options.shuffles, survival.seed}, log);
  for_each_risk_model(
      choice, cohort.composition(), samples,
      stats::cox_columns(cohort.covariates(samples, log), stats::outcomes_of(cohort.outcomes(), samples)), log,
      [&](const std::string& name, const stats::RiskModel& model) { evaluation.add(name, model); });
  io::write_file(survival.out, evaluation.by_split.view());
  if (const std::string summary = evaluation.summary(); !options.summary.empty())
    io::write_file(options.summary, summary);
  if (!options.scores.empty()) io::write_file(options.scores, scores);
  write_figure(survival.plot, draw::row_chart(evaluation.boxes, 0.5, "Harrell's C on the test samples"));
}

}  // namespace composcan::engine
