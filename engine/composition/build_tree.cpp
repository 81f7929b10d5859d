#include "engine/composition/build_tree.h"

#include <algorithm>
#include <map>
#include <numbers>
#include <span>

#include "engine/composition/cell_tree.h"
#include "io/output_file.h"
#include "io/tables/record_reader.h"
#include "io/tables/table.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

using Names = std::vector<std::string>;

// A purified sample's cell type is in the labels file, in a column of text, or is its own name.
class Labels {
 public:
  Labels(const std::filesystem::path& path, const CellTree& tree) : path_(path), tree_(tree) {
    if (path.empty()) return;
    for (const auto& record : io::read_records(path)) types_[record[0]] = record.size() > 1 ? record[1] : "";
  }

  [[nodiscard]] std::ptrdiff_t count_samples(const Names& names) const {
    return std::ranges::count_if(names, [&](const std::string& name) {
      return path_.empty() ? tree_.find(name).has_value() : types_.contains(name);
    });
  }

  [[nodiscard]] Names of(const io::Table& table) const {
    if (path_.empty())
      return std::ranges::max_element(table.columns, {}, [&](const io::Column& c) { return count_samples(c.texts()); })
          ->texts();
    Names types;
    for (const std::string& sample : table.columns[0].texts()) {
      if (!types_.contains(sample)) {
        throw Error("{}: the sample {} of {} is not listed. Add a line with its name and its cell type.",
                    path_.string(), io::in_quotes(sample), table.file);
      }
      types.push_back(types_.at(sample));
    }
    return types;
  }

 private:
  std::filesystem::path path_;
  const CellTree& tree_;
  std::map<std::string, std::string> types_;
};

Matrix expression_of(const io::Table& table) {
  Matrix expression(table.n_rows(), table.columns.size());
  Index n_genes = 0;
  for (const io::Column& column : std::span(table.columns).subspan(1)) {
    if (!io::Table::is_numeric(column)) continue;
    for (std::size_t row = 0; row < table.n_rows(); ++row) {
      expression(static_cast<Index>(row), n_genes) = table.number(column, row);
      if (io::is_missing(column.cells[row]))
        throw Error("{}: the value is missing. Remove the gene or the sample.", table.place(column, row));
    }
    ++n_genes;
  }
  if (n_genes == 0)
    throw Error("{}: it holds no numbers. Give purified samples by genes, either way round.", table.file);
  return expression.leftCols(n_genes);
}

}  // namespace

void build_tree(const TreeOptions& options, Log& log) {
  const CellTree tree(options.topology);
  const Labels labels(options.labels, tree);
  io::Table table = io::read_table(options.expression);
  if (labels.count_samples(table.names()) > labels.count_samples(table.columns[0].texts()) &&
      2 * labels.count_samples(table.names()) >= std::ssize(table.columns)) {
    table = io::transposed(std::move(table));
  }
  const std::vector<Index> nodes =
      tree.nodes_of(labels.of(table), (options.labels.empty() ? options.expression : options.labels).string());

  Matrix expression = expression_of(table);
  if (options.take_logs) {
    if (expression.minCoeff() < 0)
      throw Error("{}: it has negative values, so it is logged already. Leave out --log2.", table.file);
    expression = expression.array().log1p() / std::numbers::ln2;
  } else if (expression.maxCoeff() > 1000) {
    throw Error("{}: it has values up to {:g}, so it is not on a log scale. Pass --log2.", table.file,
                expression.maxCoeff());
  }
  log.note("{}: {} purified samples, {} genes", table.file, expression.rows(), expression.cols());

  const Vector lengths = stats::branch_lengths(tree.topology(), expression, nodes);
  io::Tree measured = tree.nodes();
  for (Index node = 0; node < lengths.size(); ++node) measured[node].length = lengths[node];
  io::write_file(options.out, io::newick_text(measured));
}

}  // namespace composcan::engine
