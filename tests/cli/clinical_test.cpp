// Clinical tables whose outcomes could be misread, and who may be in a survival model.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class Clinical : public StudyTest {
 protected:
  Clinical() { simulate("--samples 120 --variants 200"); }

  // In the awk program, $2 is the time and $3 the event.
  [[nodiscard]] static std::string cox(const std::string& awk) {
    return fmt::format(
        R"(awk -v OFS='\t' '{} 1' clinical.tsv >in.tsv; composcan survival cox --composition composition.tsv --clinical in.tsv )",
        awk);
  }
};

TEST_F(Clinical, ACensoringFlagIsNotTheEvent) {
  const std::string flipped = cox(R"({ $3 = NR == 1 ? "CNSR" : 1 - $3 })");
  EXPECT_THAT(fail(flipped + "--event CNSR"), HasSubstr("--censored"));
  EXPECT_EQ(succeed(flipped + "--censored CNSR"), succeed(cox("")));
}

TEST_F(Clinical, AColumnOfTheLivingIsNotTheEvent) {
  const std::string expected = succeed(cox(""));
  for (const std::string name : {"alive", "isLiving", "survived_5y", "event_free", "not_dead"}) {
    const std::string flipped = cox(R"({ $3 = NR == 1 ? ")" + name + R"(" : $3 ? "no" : "Y" })");
    EXPECT_THAT(fail(fmt::format("{}--event {}", flipped, name)), HasSubstr("--censored in place of --event"));
    EXPECT_EQ(succeed(fmt::format("{}--censored {}", flipped, name)), expected);
  }
  EXPECT_THAT(fail(cox("") + "--censored event"), HasSubstr("--event in place of --censored"));
  EXPECT_EQ(succeed(cox(R"(NR == 1 { $3 = "event_free_survival" })") + "--event event_free_survival"), expected);
}

TEST_F(Clinical, EventsAreReadAsPortalsWriteThem) {
  const std::string expected = succeed(cox(""));
  for (const std::string words :
       {R"("1:DEAD WITH TUMOR" : "0:ALIVE OR DEAD TUMOR FREE")", R"("0:DECEASED" : "1:LIVING")",
        R"("Recurred/Progressed" : "DiseaseFree")", R"("T" : "F")", R"("died" : "survived")"})
    EXPECT_EQ(succeed(cox("NR > 1 { $3 = $3 ? " + words + " }")), expected) << words;
}

TEST_F(Clinical, CodesForMissingValuesAreMissingInEveryColumn) {
  const auto with = [&](int column, const char* code) {
    return cox(fmt::format(R"(NR % 30 == 5 {{ ${} = "{}" }})", column, code)) + "--covar-name age --strata sex";
  };
  const std::string expected = succeed(with(4, "NA"));
  for (const auto& [column, code] : std::vector<std::pair<int, const char*>>{{2, "-999"},
                                                                             {2, "99999"},
                                                                             {2, "Unknown"},
                                                                             {3, "Not Reported"},
                                                                             {3, "-99"},
                                                                             {3, "unknown"},
                                                                             {4, "-999.0"},
                                                                             {4, "999"},
                                                                             {4, "[Not Available]"},
                                                                             {4, "Prefer not to answer"},
                                                                             {5, "not reported"}}) {
    EXPECT_EQ(succeed(with(column, code)), succeed(with(column, "NA"))) << code;
  }
  EXPECT_NE(expected, succeed(with(4, "90")));
  for (const char* code : {"-1", "-3"})
    EXPECT_THAT(fail(with(4, code)), HasSubstr("may be a code for a missing value"));
  EXPECT_THAT(fail(cox("NR > 1 { $4 = NR % 20 ? NR % 3 : 9 }") + "--covar-name age"), HasSubstr("--categorical"));
  succeed(cox("NR > 1 { $4 = NR % 3 - 1 }") + "--covar-name age");
}

TEST_F(Clinical, DatesAreNoTimes) {
  for (const std::string date : {"20090801 + $2 % 20", "40000 + $2", "2005 + $2 / 365", R"("2009-08-" (10 + $2 % 20))",
                                 R"((1 + $2 % 20) "/8/2009")", "1300000000 + 86400 * $2"})
    EXPECT_THAT(fail(cox("NR > 1 { $2 = " + date + " }")), HasSubstr("looks like a date")) << date;
  const std::string expected = succeed(cox(""));
  EXPECT_EQ(succeed(cox("NR > 1 { $2 += 40000; $4 = 40000 }") + "--entry age"), expected);
  EXPECT_EQ(succeed(cox("NR > 1 { $2 += 20000 }")), expected);
}

TEST_F(Clinical, TimesThatDifferByRoundOffAreTied) {
  const std::string years = "NR > 1 { $2 = 1 + int($2 / 365); $4 = NR % 3 == 0 ";
  const std::string blurred =
      years + R"(; $2 = sprintf("%.17g", $2 + NR % 7 * 1e-14); $4 = sprintf("%.17g", $4 + NR % 5 * 1e-14) })";
  EXPECT_EQ(succeed(cox(blurred)), succeed(cox(years + "}")));
  EXPECT_EQ(succeed(cox(blurred) + "--entry age"), succeed(cox(years + "}") + "--entry age"));
}

TEST_F(Clinical, StrataAreReadAsCategoriesAre) {
  const std::string expected = succeed(cox("") + "--strata sex");
  EXPECT_EQ(succeed(cox(R"(NR > 1 && NR % 2 { $5 = $5 == "male" ? "M" : "Female." })") + "--strata sex"), expected);
  EXPECT_THAT(fail(cox(R"(NR == 4 { $5 = "mael" })") + "--strata sex"), HasSubstr("is no sex"));
  const std::string flags = "--covar-name age --categorical age";
  EXPECT_EQ(succeed(cox(R"(NR > 1 { $4 = NR % 3 (NR % 2 ? ".0" : "") })") + flags),
            succeed(cox("NR > 1 { $4 = NR % 3 }") + flags));
}

TEST_F(Clinical, TheCensoredNeedTimesToo) {
  EXPECT_THAT(fail(cox(R"($3 == 0 { $2 = "NA" })")), HasSubstr("censored samples have no time"));
  succeed(cox(R"(NR % 5 == 0 { $2 = "NA" })"));
}

// Its coefficient is minus infinity, so its people leave the risk sets.
TEST_F(Clinical, ACategoryWithoutEventsCountsForNothing) {
  const std::string flags = "--covar-name sex --reference-type Monocytes";
  const std::vector<Row> without =
      parse_rows(succeed(cox(R"(NR > 1 && $3 == 0 && NR % 4 == 0 { $5 = "NA" })") + flags));
  const std::vector<Row> with =
      parse_rows(succeed(cox(R"(NR > 1 && $3 == 0 && NR % 4 == 0 { $5 = "other" })") + flags));
  ASSERT_EQ(with.size(), without.size());
  for (std::size_t k = 0; k < with.size(); ++k) {
    for (const char* column : {"beta", "se"})
      EXPECT_NEAR(with[k].number(column), without[k].number(column), 1e-5) << column;
  }
  const std::vector<Row> models =
      parse_rows(succeed("composcan survival predict --composition composition.tsv --clinical in.tsv --covar-name "
                         "sex,age --splits 20 --out c.tsv --summary -"));
  ASSERT_EQ(models.size(), 2);
  EXPECT_EQ(models[1].at("model"), "covariates");
  EXPECT_NEAR(models[0].number("gain_median"), models[0].number("c_median") - models[1].number("c_median"), 0.03);
}

TEST_F(Clinical, AStudyLeavesOutTheRemovedAndChecksItsColumnsFirst) {
  succeed(
      R"(cut -f 1 clinical.tsv | sed -n 2,20p >withdrawn; echo 'remove = "withdrawn"' >>study.toml; composcan run study.toml)");
  const std::string in_study = read_file(path("results/survival_cox.tsv"));
  EXPECT_EQ(in_study, succeed("sed -i 2,20d clinical.tsv composition.tsv; " + cox("")));
  EXPECT_THAT(fail("rm -r results; sed -i 1s/time/days/ clinical.tsv; composcan run study.toml"),
              HasSubstr("no column 'time'"));
  EXPECT_FALSE(std::filesystem::exists(path("results")));
}

}  // namespace
}  // namespace composcan::test
