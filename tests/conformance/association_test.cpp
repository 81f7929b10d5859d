#include <numeric>

#include "engine/composition/metric.h"
#include "engine/samples/covariates.h"
#include "stats/association/codak.h"
#include "stats/association/weighted_codak.h"
#include "tests/calibration/codak_scenarios.h"
#include "tests/conformance/colon_cohort.h"

namespace composcan::test {
namespace {

class AssociationConformance : public ColonConformance {
 protected:
  std::string inputs(const std::string& data, const std::string& subset) {
    if (data == "coad") {
      succeed(
          R"(awk -v OFS='\t' -v CONVFMT=%.15g 'NR > 1 && $4 != "NA" { $4 /= 365.25 } 1' data/tcga_coad/clinical.tsv >samples.tsv)");
    } else {
      succeed(fmt::format("grep -E 'condition|{}' data/codak_sle/samples.tsv >samples.tsv",
                          subset.starts_with('T') ? subset : "T"));
    }
    return fmt::format("composcan test --samples samples.tsv --composition data/{} ",
                       data == "coad" ? "tcga_coad/composition.txt" : "codak_sle/composition.tsv");
  }

  // The lupus samples of one condition, or all.
  std::pair<engine::Composition, stats::TestDesign> lupus(const std::string& subset, const std::string& predictor,
                                                          const std::string& covariate) {
    const io::SampleTable samples = io::read_sample_table(path("data/codak_sle/samples.tsv"));
    engine::Rows rows;
    for (std::size_t row = 0; row < samples.n_rows(); ++row) {
      if (!subset.starts_with('T') || samples.column("condition").cells[row] == subset) rows.push_back(row);
    }
    const auto column = [&](const std::string& name) {
      return engine::make_covariate(samples, samples.column(name), rows);
    };
    return {engine::CompositionInput({path("data/codak_sle/composition.tsv")}, {}, log).of_rows(rows, log),
            {column(predictor), {column(covariate)}}};
  }
};

TEST_F(AssociationConformance, Codak) {
  for (const Row& expected : reference("codak")) {
    if (expected.at("subset") == "shift3") continue;
    const std::string &kernel = expected.at("kernel"), &from = expected.at("p_from");
    std::string adjustment = expected.at("adjustment");
    std::ranges::replace(adjustment, '+', ',');
    std::string command = inputs(expected.at("data"), expected.at("subset")) +
                          fmt::format("--predictor {} --metric {} --kernel {} --permutations {}",
                                      expected.at("predictor"), metric_of(kernel), kernel.substr(kernel.find('_') + 1),
                                      from == "NA"                ? 1
                                      : from.starts_with("exact") ? 20'000
                                                                  : 4999);
    if (adjustment != "none") command += " --covar-name " + adjustment.substr(adjustment.find(':') + 1);
    if (adjustment.starts_with("strata")) command += " --adjust stratified";
    if (from.starts_with("kennedy")) command += " --adjust kennedy-cade";
    if (from.ends_with("subjects")) command += " --subject subject";
    SCOPED_TRACE(command);
    const Row row = parse_rows(succeed(command)).at(0);
    EXPECT_EQ(row.at("n"), expected.at("n"));
    EXPECT_NEAR(row.number("statistic"), expected.number("dcor"), 1e-7);
    EXPECT_NEAR(row.number("kdc"), expected.number("kdc"), 1e-7);
    if (from.starts_with("exact")) {
      EXPECT_NEAR(row.number("p_value"), expected.number("p"), 1e-10);
    } else if (from != "NA") {
      expect_same_permutation_p(row.number("p_value"), expected.number("p"), 4999);
    }
  }
}

TEST_F(AssociationConformance, OneDrawOfEachAdjustment) {
  const auto [composition, design] = lupus("all", "condition", "group");
  const Matrix distances = engine::MetricDistances(composition).distances({}, true);
  std::vector<int> identity(28);
  std::iota(identity.begin(), identity.end(), 0);
  std::vector<int> inverse_shift = identity;  // the reference moves the compositions, and we move the predictor
  std::ranges::rotate(inverse_shift, inverse_shift.end() - 3);
  for (const auto& [adjustment, name] : {std::pair(stats::Adjustment::kennedy_cade, "kennedy_cade_one_draw"),
                                         {stats::Adjustment::freedman_lane, "freedman_lane_one_draw"}}) {
    const stats::Codak codak(distances, design, stats::CodakKernel::gower, adjustment);
    double observed = 0;
    double shifted = 0;
    codak.statistic().compute(identity, {&observed, 1});
    codak.statistic().compute(inverse_shift, {&shifted, 1});
    EXPECT_NEAR(codak.dcor() * shifted / observed, row_with(reference("codak"), {{"p_from", name}}).number("dcor"),
                1e-7);
  }
}

TEST_F(AssociationConformance, FollowUps) {
  for (const std::string subset : {"all", "T0", "T6"}) {
    for (const auto& [flags, ours, theirs, tolerance] :
         {std::tuple("leave-one-out", "score", "loo_gower", 1e-7),
          {"leave-one-out --kernel laplace", "score", "loo_laplace", 1e-7},
          {"weighted", "score", "beta", 1e-7},
          {"weighted", "weight", "weight", 1e-5}}) {
      const std::vector<Row> rows =
          parse_rows(succeed(inputs("sle", subset) + "--predictor group  --follow-up " + flags));
      ASSERT_EQ(rows.size(), 12);
      for (const Row& row : rows) {
        EXPECT_NEAR(row.number(ours),
                    row_with(reference("codak_followup"), {{"subset", subset}, {"cell_type", row.at("cell_type")}})
                        .number(theirs),
                    tolerance)
            << theirs;
      }
    }
  }
  for (const Row& expected : reference("codak_weighted")) {
    const auto [composition, design] = lupus(expected.at("subset"), "group", "group");
    const stats::WeightedCodak weighted(composition.proportions, design.predictor);
    const double gamma = expected.at("optimum") == "1" ? weighted.best_gamma() : expected.number("gamma");
    EXPECT_NEAR(gamma, expected.number("gamma"), 1e-3);
    EXPECT_NEAR(weighted.dcor(gamma), expected.number("dcor"), 1e-7);
  }
}

TEST_F(AssociationConformance, ClassicalDistanceCorrelation) {
  for (const Row& expected : reference("dcor_energy")) {
    const Row row =
        parse_rows(succeed(inputs(expected.at("data"), "all") + "--method dcor --permutations 999 --predictor " +
                           expected.at("predictor") + " --metric " + metric_of(expected.at("distance")) +
                           (expected.at("data") == "coad" ? " --tree lm22" : "")))
            .at(0);
    for (const auto& [ours, theirs] :
         {std::pair("statistic", "dcor"), {"dcov", "dcov"}, {"bias_corrected", "bcdcor"}}) {
      EXPECT_NEAR(row.number(ours), expected.number(theirs), 1e-7) << ours;
    }
    expect_same_permutation_p(row.number("p_value"), expected.number("p_999"), 999);
  }
}

TEST_F(AssociationConformance, SizeAndPowerOfCodak) {
  constexpr int kDataSets = 1000;
  for (const CodakScenario& s : codak_scenarios()) {
    const double expected = row_with(reference("codak_simulation"), {{"design", s.design},
                                                                     {"subject_sd", fmt::format("{}", s.subject_sd)},
                                                                     {"case", {s.shift_case}},
                                                                     {"test", s.test}})
                                .number("rejected");
    EXPECT_NEAR(codak_rejection_rate(s, kDataSets), expected,
                3.5 * std::sqrt(expected * (1 - expected) * (1.0 / kDataSets + 1.0 / 4000)))
        << s.design << " " << s.shift_case << " " << s.test;
  }
}

}  // namespace
}  // namespace composcan::test
