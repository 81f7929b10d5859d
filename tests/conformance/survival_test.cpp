#include <numeric>

#include "engine/survival/risk_models.h"
#include "stats/survival/svm.h"
#include "tests/conformance/colon_cohort.h"

namespace composcan::test {
namespace {

std::string covariate_flag(std::string names) {
  std::ranges::replace(names, '+', ',');
  return names == "none" ? " " : " --covar-name " + names + " ";
}

class SurvivalConformance : public ColonConformance {
 protected:
  // Age in years and an indicator of male sex, NaN where missing, for the cohort's samples.
  Matrix age_and_sex(const engine::ClinicalCohort& people) {
    const std::vector<Row> clinical = parse_rows(read_file(path("data/tcga_coad/clinical.tsv")));
    Matrix x(people.outcomes().size(), 2);
    auto row = clinical.begin();
    for (Index i = 0; i < x.rows(); ++i) {
      while (row->at("sample") != people.composition().ids[i].individual) ++row;
      x.row(i) << row->number("age") / 365.25, row->at("sex") == "male" ? 1 : 0;
    }
    return x;
  }
};

TEST_F(SurvivalConformance, CoxForEachCellType) {
  for (const std::string covariates : {"age+sex", "age+sex+stage"}) {
    const std::vector<Row> rows = parse_rows(
        succeed("composcan survival cox --reference-type 'Macrophages M0'" + covariate_flag(covariates) + kInputs));
    ASSERT_EQ(rows.size(), 16);
    for (const Row& row : rows) {
      const Row expected = row_with(reference("cox_per_cell"),
                                    {{"covariates", covariates}, {"cell_type", row.at("cell_type")}, {"tested", "1"}});
      for (const auto& [ours, theirs] :
           {std::pair("beta", "coef"), {"se", "se"}, {"p_value", "p"}, {"holm_p", "p_holm"}}) {
        EXPECT_NEAR(row.number(ours), expected.number(theirs), 1e-7) << ours;
      }
    }
  }
}

TEST_F(SurvivalConformance, KernelCoxFitsAndEffects) {
  const engine::ClinicalCohort people = cohort();
  const Matrix covariates = age_and_sex(people);
  const std::vector<Row> splits = reference("splits");
  const std::vector<Row> simulated = reference("kernel_cox_simulated");
  const std::vector<Row> effects = reference("kernel_cox_effects");
  engine::MetricDistances distances(people.composition());
  for (const Row& expected : reference("kernel_cox_fits")) {
    const std::string set = expected.at("set");
    const std::string mode = expected.at("mode");
    SCOPED_TRACE(fmt::format("{} {} {} {}", set, expected.at("kernel"), expected.at("covariates"), mode));
    const Matrix x = covariates.leftCols(expected.at("covariates") == "none" ? 0 : 2);
    const Matrix kernel =
        engine::survival_kernel(distances, engine::parse_metrics({metric_of(expected.at("kernel"))}, true)[0], log);
    stats::Outcomes outcomes = people.outcomes();
    stats::Split split;
    for (Index i = 0; i < x.rows(); ++i) {
      ASSERT_EQ(splits[i].at("sample"), people.composition().ids[i].individual);
      if (set == "simulated") outcomes[i] = {simulated[i].number("time"), simulated[i].number("event") == 1};
      if (x.cols() == 0 || x.row(i).allFinite())
        (!set.starts_with("split") || splits[i].at(set) == "1" ? split.training : split.test).push_back(i);
    }
    const std::vector<Index>& training = split.training;
    const Index n = std::ssize(training);
    const stats::Outcomes trained = stats::outcomes_of(outcomes, training);
    EXPECT_NEAR(stats::fit_cox(trained, x(training, Eigen::all)).log_likelihood, expected.number("loglik_cox"), 1e-6);

    const double variance = expected.number("variance");
    const Matrix v = variance * kernel(training, training) + expected.number("nugget") * Matrix::Identity(n, n);
    const stats::KernelCoxFit fit =
        mode == "fixed" ? stats::KernelCoxFit{stats::fit_cox(trained, x(training, Eigen::all), v), variance}
                        : stats::fit_kernel_cox(trained, x(training, Eigen::all), kernel(training, training));
    if (mode == "coxme_default") {
      EXPECT_GE(fit.integrated, expected.number("loglik_integrated") - 1e-6);
      continue;
    }
    EXPECT_NEAR(fit.integrated, expected.number("loglik_integrated"), mode == "fixed" ? 1e-6 : 1e-5);
    EXPECT_NEAR(fit.variance / variance, 1, 0.01);
    if (mode == "fixed" && x.cols() > 0) {
      EXPECT_NEAR(fit.beta[0], expected.number("coef_age"), 1e-6);
      EXPECT_NEAR(fit.standard_errors[1], expected.number("se_male"), 1e-6);
      EXPECT_NEAR(fit.log_likelihood, expected.number("loglik_penalised"), 1e-6);
    }
    Vector risks = fit.variance * kernel(Eigen::all, training) * fit.a;
    if (!split.test.empty()) {
      risks(split.test) += x(split.test, Eigen::all).lazyProduct(fit.beta);
      EXPECT_NEAR(stats::concordance(stats::outcomes_of(outcomes, split.test), risks(split.test)),
                  expected.number("c_test"), mode == "fixed" ? 1e-6 : 0.002);
    }
    const std::string column = fmt::format("{}_{}{}", set, mode, x.cols() > 0 ? "_age_sex" : "");
    if (!effects[0].contains(column) || expected.at("kernel") != "gunifrac_0.5_knn40_0.25" ||
        expected.number("nugget") > 0)
      continue;
    const Vector theirs = Vector::NullaryExpr(risks.size(), [&](Index i) { return effects[i].number(column); });
    const double scale = mode == "fixed" ? 1 : theirs.norm() / risks.norm();
    EXPECT_LT(theirs.array().isNaN().select(0, theirs - scale * risks).cwiseAbs().maxCoeff(),
              mode == "fixed" ? 1e-6 : 1e-3 * theirs.norm());
  }
}

class PredictionConformance : public ColonConformance, public ::testing::WithParamInterface<std::string> {};

// The quartiles are printed to four decimals, and an optimised split's C may differ by 0.002.
TEST_P(PredictionConformance, QuartilesOfCOnTheStoredSplits) {
  const bool baseline = GetParam() == "log_M1_M0";
  const Row expected =
      row_with(reference("cindex_summary"), {{"fit", baseline ? "coxph" : "spec"}, {"predictor", GetParam()}});
  const bool shuffled = expected.at("p_outcome_shuffle") != "NA";
  const std::vector<Row> rows = parse_rows(succeed(fmt::format(
      "composcan survival predict --split-file reference/splits.tsv --summary summary.tsv --shuffles {} {} {}",
      shuffled ? 199 : 0, kInputs,
      baseline ? "--baseline-type 'Macrophages M1' --reference-type 'Macrophages M0'" : metric_flags(GetParam()))));
  const Row summary = parse_rows(read_file(path("summary.tsv"))).at(0);
  for (const char* column : {"c_q25", "c_median", "c_q75"})
    EXPECT_NEAR(summary.number(column), expected.number(column), 0.001);
  if (shuffled) expect_same_permutation_p(summary.number("shuffle_p"), expected.number("p_outcome_shuffle"), 199);
  const std::vector<Row> by_split = reference("cindex_per_split");
  ASSERT_EQ(rows.size(), by_split.size());
  for (std::size_t s = 0; s < rows.size() && by_split[0].contains(GetParam()); ++s) {
    EXPECT_NEAR(rows[s].number("c_index"), by_split[s].number(GetParam()), 0.002);
  }
}

INSTANTIATE_TEST_SUITE_P(Models, PredictionConformance,
                         ::testing::Values("gunifrac_0.5_knn40_0.25", "euclidean_knn40_0.25", "gunifrac_0.5_knn40_0.2",
                                           "euclidean_knn40_0.2", "gunifrac_0.5_knn40_0.5", "euclidean_knn40_0.5",
                                           "gunifrac_0.5_exp", "euclidean_exp", "correlation",
                                           "gunifrac_0.5_12types_knn40_0.25", "euclidean_12types_knn40_0.25",
                                           "log_M1_M0"));

TEST_F(SurvivalConformance, PermanovaAtLandmarks) {
  for (const Row& expected : reference("permanova")) {
    const Row row =
        parse_rows(succeed("composcan survival landmark --method permanova --years " + expected.at("years") + kInputs +
                           metric_flags(expected.at("distance")) + covariate_flag(expected.at("covariates"))))
            .at(0);
    EXPECT_EQ(row.at("n") + row.at("n_short"), expected.at("n") + expected.at("n_short"));
    EXPECT_NEAR(row.number("statistic"), expected.number("F"), 1e-8);
    EXPECT_NEAR(row.number("r2"), expected.number("R2"), 1e-8);
    if (expected.at("covariates") == "none" && expected.at("p_999") != "NA")
      expect_same_permutation_p(row.number("p_value"), expected.number("p_999"), 999);
  }
}

TEST_F(SurvivalConformance, SvmAtLandmarks) {
  const engine::ClinicalCohort people = cohort();
  const Index m0 = engine::reference_type(people.composition(), "Macrophages M0");
  Matrix ratios = engine::all_log_ratios(people.composition(), m0);
  ratios.col(m0) = ratios.rightCols<1>();
  for (const Row& expected : reference("svm")) {
    const Row row =
        parse_rows(
            succeed(
                "composcan survival landmark --method svm --permutations 1 --reference-type 'Macrophages M0' --years " +
                expected.at("years") + kInputs))
            .at(0);
    EXPECT_NEAR(row.number("statistic"), expected.number("accuracy_cv10"), 1e-7);
    EXPECT_NEAR(row.number("majority_share"), expected.number("majority"), 1e-7);

    std::vector<Index> samples;
    std::vector<int> labels;
    for (Index i = 0; i < ratios.rows(); ++i) {
      const bool outlived = people.outcomes()[i].time > 365.25 * expected.number("years");
      if (!outlived && !people.outcomes()[i].died) continue;
      samples.push_back(i);
      labels.push_back(outlived ? 1 : 0);
    }
    std::vector<Index> all(samples.size());
    std::iota(all.begin(), all.end(), 0);
    const stats::SvmFold fold(ratios(samples, Eigen::seqN(0, ratios.cols() - 1)), {all, all});
    EXPECT_NEAR(static_cast<double>(fold.count_correct(labels)) / expected.number("n"),
                expected.number("accuracy_train"), 1e-7);
    if (expected.at("years") != "5") continue;
    const Vector decisions = fold.decisions(labels, 1e-8);
    Index i = 0;
    for (const Row& sample : reference("svm_decision_5y")) EXPECT_NEAR(decisions[i++], sample.number("decision"), 1e-4);
    const auto training_accuracy = [&](std::span<const int> arrangement) {
      std::vector<int> moved;
      for (const int source : arrangement) moved.push_back(labels[source]);
      return static_cast<double>(fold.count_correct(moved));
    };
    expect_same_permutation_p(
        stats::permutation_test(stats::free_blocks(labels), stats::one_at_a_time(training_accuracy), {999}).p,
        expected.number("p_999"), 999);
  }
}

}  // namespace
}  // namespace composcan::test
