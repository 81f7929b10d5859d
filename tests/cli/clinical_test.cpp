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
