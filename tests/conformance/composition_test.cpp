#include "engine/composition/composition.h"

#include <cmath>

#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

class CompositionConformance : public ConformanceTest {
 protected:
  static void expect_equal(double actual, double expected) {
    ASSERT_NEAR(actual, expected, 1e-9 * std::abs(expected) + 1e-11);
  }

  void expect_distances(const std::string& flags, const std::string& name) {
    SCOPED_TRACE(name);
    const std::vector<Row> rows =
        parse_rows(succeed("composcan distance --composition data/tcga_coad/composition.txt " + flags));
    ASSERT_EQ(rows.size(), 450);
    std::size_t i = 0;
    for (const Row& expected : reference(name)) {
      for (const auto& [column, text] : expected) {
        if (column != "sample") expect_equal(rows[i].number(column), expected.number(column));
      }
      ++i;
    }
    double sum = 0;
    for (const Row& row : rows) {
      for (const auto& [column, text] : row) sum += column == "sample" ? 0 : std::stod(text) / 2;
    }
    for (const Row& summary : reference("dist_full_summary")) {
      if (summary.at("matrix") == name) expect_equal(sum, summary.number("upper_sum"));
    }
  }
};

TEST_F(CompositionConformance, UniFracFamily) {
  expect_distances("--tree lm22", "dist_gunifrac_0.5");
  expect_distances("--tree lm22 --metric gunifrac:0", "dist_gunifrac_0");
  expect_distances("--tree lm22 --metric weighted-unifrac", "dist_gunifrac_1");
  expect_distances("--tree data/tcga_coad/lineage.nwk --cell-map data/tcga_coad/cell_types.tsv --metric unifrac",
                   "dist_unifrac_unweighted");
  expect_distances("--tree lm22 --metric gunifrac+knn:40:0.25", "dist_gunifrac_0.5_knn40_0.25");
  succeed("cut -f 1,5 data/tcga_coad/cell_types.tsv >groups.tsv");
  expect_distances("--tree data/tcga_coad/lineage12.nwk --cell-map groups.tsv", "dist_gunifrac_0.5_12types");
}

TEST_F(CompositionConformance, DistancesWithoutATree) {
  expect_distances("", "dist_aitchison");
  expect_distances("--metric euclidean", "dist_euclidean");
  expect_distances("--metric correlation", "dist_correlation");
  expect_distances("--metric bray-curtis", "dist_braycurtis");
}

TEST_F(CompositionConformance, NodeProportions) {
  Log log;
  const engine::CompositionInput input({.path = path("data/tcga_coad/composition.txt"),
                                        .cell_map = path("data/tcga_coad/cell_types.tsv"),
                                        .tree = path("data/tcga_coad/lineage.nwk")},
                                       {}, log);
  std::size_t sample = 0;
  for (const Row& expected : reference("node_proportions")) {
    const engine::Composition one = input.of_rows({sample++}, log);
    const Matrix nodes =
        stats::node_proportions(one.tree->topology(), one.proportions, one.tree->nodes_of(one.cell_types, ""));
    for (const auto& [column, text] : expected) {
      if (column != "sample") expect_equal(nodes(0, one.tree->find(column).value()), expected.number(column));
    }
  }
  EXPECT_EQ(sample, 40);
}

TEST_F(CompositionConformance, BranchLengths) {
  succeed(
      "composcan tree --topology data/tcga_coad/lineage.nwk --expression reference/tree_toy_expression.tsv --out "
      "tree.nwk");
  const engine::CellTree tree(path("tree.nwk"));
  const std::vector<Row> expected = reference("tree_toy_branches");
  ASSERT_EQ(tree.nodes().size(), expected.size() + 1);
  for (const Row& row : expected) {
    const io::TreeNode& node = tree.nodes()[tree.find(row.at("node")).value()];
    EXPECT_EQ(tree.nodes()[node.parent].label, row.at("parent"));
    expect_equal(node.length.value(), row.number("length"));
  }
}

}  // namespace
}  // namespace composcan::test
