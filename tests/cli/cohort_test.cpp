#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class Cohort : public StudyTest {
 protected:
  static constexpr const char* kTest = "composcan test --composition composition.tsv --samples clinical.tsv ";
  static constexpr const char* kSurvival = " --composition composition.tsv --clinical clinical.tsv ";

  Cohort() { simulate("--samples 120 --variants 100 --signals 1 --format bed"); }
};

TEST_F(Cohort, ASeedGivesTheSameBytesAtAnyThreadCount) {
  for (const std::string& command :
       {kTest + std::string("--predictor time,event,sex --covar-name age"),
        kTest + std::string("--predictor time --method dcor --strata sex"),
        kTest + std::string("--predictor age --method permanova"),
        "composcan survival predict --splits 4 --shuffles 20 --summary /dev/stdout --out /dev/null" +
            std::string(kSurvival),
        "composcan survival landmark --years 3 --permutations 30" + std::string(kSurvival)}) {
    const std::string expected = succeed(command + " --threads 1 | cat");
    EXPECT_EQ(succeed(command + " --threads 3 | cat"), expected);
    EXPECT_NE(succeed(command + " --seed 2 | cat"), expected) << command;
  }
}

TEST_F(Cohort, ThePlantedRiskIsFoundAndScoredWithoutAnOutcome) {
  simulate("--samples 300 --variants 100 --signals 1 --format bed");
  succeed("sed -i '2s/\\t[0-9]*/\\tNA/; 3d' clinical.tsv");
  succeed(
      "composcan survival predict --tree lm22 --metric gunifrac --splits 10 --summary summary.tsv --scores scores.tsv "
      "--plot c.svg" +
      std::string(kSurvival));
  EXPECT_GT(parse_rows(read_file(path("summary.tsv"))).at(0).number("c_median"), 0.55);
  EXPECT_EQ(succeed("cut -f2 scores.tsv"), "sample\nS00001\nS00002\n");
}

TEST_F(Cohort, CoxFindsThePlantedRisk) {
  simulate("--samples 1500 --variants 20 --signals 1 --format bed");
  const Row m0 =
      row_with(parse_rows(succeed("composcan survival cox --reference-type 'T cells CD8'" + std::string(kSurvival))),
               {{"cell_type", "Macrophages M0"}});
  EXPECT_GT(m0.number("beta") / m0.number("se"), 4);
}

TEST_F(Cohort, EventsMayBeWords) {
  const std::string expected = succeed("composcan survival cox" + std::string(kSurvival));
  succeed(
      R"(awk -v OFS='\t' 'NR > 1 { $3 = NR % 2 ? ($3 ? "Dead" : "alive") : ($3 ? "TRUE" : "false") } 1' clinical.tsv >words; mv words clinical.tsv)");
  EXPECT_EQ(succeed("composcan survival cox" + std::string(kSurvival)), expected);
}

TEST_F(Cohort, UnusableOutcomesAndPredictorsAreNamed) {
  succeed("mv clinical.tsv sound.tsv");
  const auto failure = [&](const std::string& edit, const std::string& command) {
    return fail("awk -v OFS='\\t' 'NR > 1 { " + edit + " } 1' sound.tsv >clinical.tsv; " + command);
  };
  const std::string cox = "composcan survival cox" + std::string(kSurvival);
  EXPECT_THAT(failure("$3 = 0", cox), HasSubstr("no events"));
  EXPECT_THAT(failure("$3 += 1", cox), HasSubstr("the event '2' is not binary"));
  EXPECT_THAT(failure("if (NR == 5) $2 = -1", cox), HasSubstr("line 5, column 'time': the time -1 is negative"));
  EXPECT_THAT(failure("$4 = $2", cox + "--covar-name age"), HasSubstr("does not converge"));
  EXPECT_THAT(failure("$4 = 7", kTest + std::string("--predictor age")), HasSubstr("'age' is constant"));
  EXPECT_THAT(failure("", kTest + std::string("--predictor sex --strata sex")), HasSubstr("cannot move"));
  EXPECT_THAT(failure("", kTest + std::string("--predictor sex --covar-name age --adjust stratified")),
              HasSubstr("'age' is numeric"));
  EXPECT_THAT(failure("", "composcan survival landmark --years 50" + std::string(kSurvival)), HasSubstr("no horizon"));
}

}  // namespace
}  // namespace composcan::test
