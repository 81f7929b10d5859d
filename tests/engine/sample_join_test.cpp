#include "engine/samples/sample_join.h"

#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using engine::SampleJoin;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<io::SampleId> ids(const std::vector<std::string>& names) {
  std::vector<io::SampleId> result;
  for (const std::string& name : names) result.push_back({"", name});
  return result;
}

class Join : public ScratchTest {
 protected:
  Log log;
};

TEST(GenotypedPeople, MatchByAUniqueIdWhateverTheirFamily) {
  const std::vector<io::SampleId> own{{"a", "a"}, {"b", "b"}, {"f", "1"}, {"g", "1"}};
  EXPECT_EQ(engine::match_genotyped(own, {{"g", "1"}, {"x", "b"}, {"a", "a"}}).rows,
            (engine::Rows{2, 1, engine::kNoRow, 0}));
}

TEST_F(Join, RowsFollowTheIdsAndNotTheOrder) {
  SampleJoin join(ids({"c", "a", "d", "b"}), "genotypes", log);
  const std::size_t first = join.intersect(ids({"b", "x", "c", "a"}), "first");
  const std::size_t second = join.intersect(ids({"d", "c", "b"}), "second");
  EXPECT_EQ(join.samples(), ids({"b", "c"}));
  EXPECT_THAT(join.rows(SampleJoin::kOwnTable), ElementsAre(3, 0));
  EXPECT_THAT(join.rows(first), ElementsAre(0, 2));
  EXPECT_THAT(join.rows(second), ElementsAre(2, 1));
}

TEST_F(Join, FamiliesTellPeopleApart) {
  SampleJoin join({{"f", "1"}, {"g", "1"}}, "genotypes", log);
  EXPECT_THAT(join.rows(join.intersect({{"g", "1"}, {"f", "1"}}, "table")), ElementsAre(1, 0));
  EXPECT_THAT(join.rows(join.intersect(ids({"g_1", "f_1"}), "table")), ElementsAre(1, 0));
  EXPECT_THAT(error_of([&] { join.intersect(ids({"1"}), "table"); }), HasSubstr("is there twice"));
}

TEST_F(Join, TheMapRenamesTissueAlwaysAndOtherTablesOnlyAtNeed) {
  SampleJoin join(ids({"a", "b"}), "genotypes", log, engine::IdMap({write("map.txt", "a b\nb a\nt1 a\nt2 b\n")}));
  EXPECT_THAT(join.rows(join.intersect_tissue(ids({"a", "b"}), "swapped tubes")), ElementsAre(1, 0));
  EXPECT_THAT(join.rows(join.intersect(ids({"a", "b"}), "by donor")), ElementsAre(0, 1));
  EXPECT_THAT(join.rows(join.intersect(ids({"t2", "t1"}), "by tissue")), ElementsAre(1, 0));
  EXPECT_THAT(error_of([&] { join.intersect_tissue(ids({"t1", "b"}), "repeats"); }), HasSubstr("'a' is there twice"));
}

TEST_F(Join, SomePeopleMayHaveNoFamily) {
  SampleJoin join({{"", "a"}, {"f", "a"}, {"", "b"}, {"g", "c"}}, "genotypes", log);
  EXPECT_THAT(join.rows(join.intersect({{"", "c"}, {"b", "b"}, {"f", "a"}, {"", "a"}}, "table")),
              ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(join.rows(join.intersect(ids({"0_a", "f_a", "0_b", "g_c"}), "table")), ElementsAre(0, 1, 2, 3));
}

TEST_F(Join, NamesThatNearlyMatchAreRefused) {
  for (const auto& [own, other] : {std::pair("0042", "42"),
                                   {"100000", "1e+05"},
                                   {"17", "17.0"},
                                   {"9b", "X9b"},
                                   {"p-1", "P.1"},
                                   {"0042", "sub-0042"},
                                   {"P107", "107"},
                                   {"D12_blood", "D12"}}) {
    SampleJoin join(ids({"a", own}), "genotypes", log);
    const std::vector<io::SampleId> changed = ids({"a", other});
    EXPECT_THAT(error_of([&] { join.intersect(changed, "table"); }), HasSubstr("1 of its IDs nearly match")) << own;
    const engine::SampleLists lists{.remove = write("list", std::string(other))};
    EXPECT_THAT(error_of([&] { join.select(lists); }), HasSubstr(own));
  }
  SampleJoin join(ids({"1", "01", "1-11"}), "genotypes", log);
  EXPECT_THAT(join.rows(join.intersect(ids({"11-1", "01"}), "table")), ElementsAre(1));
}

}  // namespace
}  // namespace composcan::test
