#include "io/newick.h"

#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

using ::testing::HasSubstr;

TEST(Newick, KeepsLabelsAndAnyNumberOfChildren) {
  const io::Tree tree =
      io::parse_newick("[note] ( 'it''s (B)':1e-1, (CD4+_T:2)only:3 ,\n NK cells [&x] :4,:5)root;\n", "t");
  EXPECT_EQ(io::newick_text(tree), "('it''s (B)':0.1,(CD4+_T:2)only:3,'NK cells':4,:5)root;\n");
  EXPECT_EQ(tree[3].parent, 2);
  EXPECT_EQ(io::newick_text(io::parse_newick("('a\n',b)", "t")), "('a\n',b);\n");
  EXPECT_EQ(io::newick_text(io::parse_newick("(a,,)", "t")), "(a,,);\n");
}

TEST(Newick, SaysWhereAndWhyItStops) {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"(a,b", "character 5: ',' or ')'"},
                                                        {"(a:-1,b);", "'-1' is no branch length"},
                                                        {"(a,'b);", "quote never closes"},
                                                        {"(a,b);(c,d);", "text follows"},
                                                        {"a\tb", "starts with '('"},
                                                        {std::string(100'000, '('), "deeper than the limit"}}) {
    EXPECT_THAT(error_of([&, &tree = text] { static_cast<void>(io::parse_newick(tree, "t")); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace composcan::test
