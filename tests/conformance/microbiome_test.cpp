// Real tables of taxa, read as their notes describe them.

#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class RealTables : public ConformanceTest {
 protected:
  [[nodiscard]] Outcome distances(const std::string& flags) const {
    return shell("cd data/microbiome_tables; composcan distance --composition " + flags);
  }
};

TEST_F(RealTables, QiimeArchivesGiveWhatTheirContentsDo) {
  const Outcome archived = distances("table.qza --tree rooted-tree.qza");
  EXPECT_EQ(parse_rows(archived.out).size(), 34);
  EXPECT_EQ(archived.out, distances("feature-table.biom --tree tree.nwk").out);
}

TEST_F(RealTables, MetaphlansLeavesFindTheirTips) {
  const Outcome outcome = distances("metaphlan4.txt.gz --tree metaphlan4.nwk.gz");
  EXPECT_THAT(outcome.err, HasSubstr("of 415 cell types"));
  EXPECT_EQ(parse_rows(outcome.out).size(), 141);
}

TEST_F(RealTables, TheTwinsHaveTheirSamplesInColumns) {
  EXPECT_THAT(distances("twinsuk.biom.tsv.gz --min-prevalence 0.9").err,
              AllOf(HasSubstr("counts of 8480"), HasSubstr("1024 samples")));
}

}  // namespace
}  // namespace composcan::test
