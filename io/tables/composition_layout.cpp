#include "io/tables/composition_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

using Names = std::vector<std::string>;

// Loose names of columns. The first list heads taxa or cell types; the second describes them, or mothur's table.
constexpr std::array<std::string_view, 7> kHeadsTypes{"otuid",     "otu",       "asv",  "asvid",
                                                      "featureid", "cladename", "taxon"};
constexpr std::array<std::string_view, 4> kAnnotations{"taxonomy", "consensuslineage", "ncbitaxid", "numotus"};

void drop_annotations(Table& table) {
  if (table.find("numOtus") != nullptr && table.columns[0].name == "label") table.columns.erase(table.columns.begin());
  const std::string first = table.columns[0].name;
  std::erase_if(table.columns, [&](const Column& column) {
    return column.name != first && std::ranges::count(kAnnotations, loose_name(column.name)) > 0;
  });
}

void refuse_rows_of_cells(const Table& table) {
  for (const char* name : {"nCount_RNA", "n_genes_by_counts"}) {
    if (table.find(name) == nullptr) continue;
    throw Error(
        "{}, column {}: this table has a row for each cell. Count the cells by sample and type, as R's table() does.",
        table.file, in_quotes(name));
  }
}

bool is_long(const Table& table) {
  if (table.columns.size() != 3 || !Table::is_numeric(table.columns[2])) return false;
  const auto repeats = [](const Column& column) {
    return std::set(column.cells.begin(), column.cells.end()).size() < column.cells.size();
  };
  return repeats(table.columns[0]) && repeats(table.columns[1]) &&
         (!Table::is_numeric(table.columns[1]) || table.find("Freq") != nullptr);
}

// Pairs that are not listed are 0.
Table widened(const Table& table) {
  const bool swapped = names_sample_ids(table.columns[1].name) && !names_sample_ids(table.columns[0].name);
  const Column& samples = table.columns[swapped ? 1 : 0];
  const Column& types = table.columns[swapped ? 0 : 1];
  Table wide{.file = table.file, .columns = {{"", {}}}, .numbers = table.numbers};
  std::map<std::string, std::size_t> row_of;
  std::map<std::string, std::size_t> column_of;
  for (std::size_t i = 0; i < table.n_rows(); ++i) {
    if (row_of.emplace(samples.cells[i], row_of.size()).second) {
      wide.columns[0].cells.push_back(samples.cells[i]);
      wide.lines.push_back(table.lines[i]);
    }
    if (column_of.emplace(types.cells[i], wide.columns.size()).second) wide.columns.push_back({types.cells[i], {}});
  }
  if (row_of.size() * column_of.size() > 100 * table.n_rows()) {
    throw Error("{}: few pairs of its first two columns are listed. Give sample, cell type and count.", table.file);
  }
  for (Column& column : wide.columns) column.cells.resize(wide.n_rows(), "0");
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (std::size_t i = 0; i < table.n_rows(); ++i) {
    const std::pair place(column_of[types.cells[i]], row_of[samples.cells[i]]);
    if (!seen.insert(place).second)
      throw Error("{}: this sample and cell type are listed twice. Sum or remove one.", table.place(types, i));
    static_cast<void>(table.number(table.columns[2], i));  // a bad cell is named where it stands in the file
    wide.columns[place.first].cells[place.second] = table.columns[2].cells[i];
  }
  return wide;
}

std::size_t count_like_cell_types(const Names& names) {
  constexpr std::array<std::string_view, 9> kWords{"cell", "cyte", "phage",      "phil", "cd4",
                                                   "cd8",  "treg", "fibroblast", "score"};
  return std::ranges::count_if(names, [&](const std::string& name) {
    return std::ranges::any_of(
        kWords, [lower = lower_case(name)](std::string_view word) { return lower.find(word) != std::string::npos; });
  });
}

bool all_about(const std::vector<double>& sums, double total) {
  return std::ranges::all_of(sums, [total](double sum) { return std::abs(sum / total - 1) < 0.02; });
}

// The strongest evidence decides: known samples, known cell types, what sums to 1, and last the look of the names.
bool has_samples_in_columns(const Table& table, const CompositionChoices& choices) {
  const Names& row_names = table.columns[0].cells;
  Names column_names = table.names();
  column_names.erase(column_names.begin());
  if (choices.count_samples) {
    const auto share = [&](const Names& names) {
      return static_cast<double>(choices.count_samples(names)) / static_cast<double>(names.size());
    };
    const std::size_t in_rows = choices.count_samples(row_names);
    if (in_rows > 0 && share(row_names) >= share(column_names) / 2)
      return in_rows < choices.count_samples(column_names);
    if (choices.count_samples(column_names) > 0) return true;
  }
  if (choices.count_cell_types && choices.count_cell_types(row_names) != choices.count_cell_types(column_names)) {
    return choices.count_cell_types(row_names) > choices.count_cell_types(column_names);
  }
  const std::string corner = loose_name(table.columns[0].name);
  if (corner.starts_with("celltype") || std::ranges::count(kHeadsTypes, corner) > 0) return true;

  std::vector<double> row_sums(table.n_rows());
  std::vector<double> column_sums(column_names.size());
  for (std::size_t column = 0; column < column_names.size(); ++column) {
    for (std::size_t row = 0; row < table.n_rows(); ++row) {
      if (names_a_summary(column_names[column]) || names_a_summary(row_names[row])) continue;
      const double value = table.numbers.parse(table.columns[column + 1].cells[row]).value_or(0);
      row_sums[row] += value;
      column_sums[column] += value;
    }
  }
  if (all_about(row_sums, 1) || all_about(row_sums, 100)) return false;
  if (all_about(column_sums, 1) || all_about(column_sums, 100)) return true;
  return !names_sample_ids(table.columns[0].name) && count_like_cell_types(column_names) == 0 &&
         count_like_cell_types(row_names) > 0;
}

}  // namespace

SampleTable with_samples_in_rows(Table table, const CompositionChoices& choices, Log& log) {
  if (choices.cell_types.empty()) refuse_rows_of_cells(table);
  drop_annotations(table);
  if (is_long(table)) table = widened(table);
  if (table.columns.size() < 2)
    throw Error("{}: it has one column. Give a column of IDs and one for each cell type.", table.file);
  if (table.find("IID") == nullptr && has_samples_in_columns(table, choices)) {
    log.note("{}: samples are in columns", table.file);
    table = transposed(table);
  }
  constexpr std::array<std::string_view, 5> kTotals{"total", "grandtotal", "sum", "mean", "average"};
  while (table.n_rows() > 1 && std::ranges::count(kTotals, loose_name(table.columns[0].cells.back())) > 0) {
    log.note("{}: {} is no sample", table.file, in_quotes(table.columns[0].cells.back()));
    table.lines.pop_back();
    for (Column& column : table.columns) column.cells.pop_back();
  }
  return take_sample_ids(std::move(table));
}

bool names_a_summary(const std::string& column) {
  constexpr std::array<std::string_view, 10> kNames{
      "pvalue",      "correlation",           "pearsoncorrelation", "rmse",     "immunescore",
      "stromascore", "microenvironmentscore", "cytotoxicityscore",  "sigscore", "pval"};
  const std::string name = loose_name(column);
  return name.starts_with("absolutescore") || std::ranges::find(kNames, name) != kNames.end();
}

}  // namespace composcan::io
