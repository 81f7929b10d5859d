#include "io/tables/composition_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "io/tables/cell_table.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

using Names = std::vector<std::string>;

// Loose names of columns that hold the names of taxa, their lineages, and other facts about them.
constexpr std::array<std::string_view, 7> kHeadsTypes{"otuid",     "otu",       "asv",  "asvid",
                                                      "featureid", "cladename", "taxon"};
constexpr std::array<std::string_view, 2> kLineages{"taxonomy", "consensuslineage"};
constexpr std::array<std::string_view, 2> kAnnotations{"ncbitaxid", "numotus"};

// Returns the lineage of each row, by its name, if a column has them.
std::map<std::string, std::string> take_annotations(Table& table) {
  // mothur's first column is the distance at which it clustered.
  if (table.find("numOtus") != nullptr && table.columns[0].name == "label") table.columns.erase(table.columns.begin());
  std::map<std::string, std::string> taxonomy;
  for (auto column = table.columns.begin() + 1; column != table.columns.end();) {
    const std::string name = loose_name(column->name);
    const bool holds_lineages = std::ranges::count(kLineages, name) > 0;
    for (std::size_t row = 0; holds_lineages && row < table.n_rows(); ++row)
      taxonomy.emplace(table.columns[0].cells[row], column->cells[row]);
    column = holds_lineages || std::ranges::count(kAnnotations, name) > 0 ? table.columns.erase(column) : column + 1;
  }
  return taxonomy;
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
Table widened(const Table& table, bool samples_first) {
  const bool swapped =
      !samples_first && names_sample_ids(table.columns[1].name) && !names_sample_ids(table.columns[0].name);
  const Column& samples = table.columns[swapped ? 1 : 0];
  const Column& types = table.columns[swapped ? 0 : 1];
  Table wide{.file = table.file, .columns = {{"", {}}}, .numbers = table.numbers, .text = table.text};
  std::map<std::string_view, std::size_t> row_of;
  std::map<std::string_view, std::size_t> column_of;
  for (std::size_t i = 0; i < table.n_rows(); ++i) {
    if (row_of.emplace(samples.cells[i], row_of.size()).second) {
      wide.columns[0].cells.push_back(samples.cells[i]);
      wide.lines.push_back(table.lines[i]);
    }
    if (column_of.emplace(types.cells[i], wide.columns.size()).second)
      wide.columns.push_back({std::string(types.cells[i]), {}});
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
  constexpr std::array<std::string_view, 13> kWords{"cell",       "cyte",  "phage", "phil", "cd4",    "cd8", "treg",
                                                    "fibroblast", "score", "otu",   "asv",  "bacter", "__"};
  return std::ranges::count_if(names, [&](const std::string& name) {
    // Amplicons are named by their sequence, or by its MD5.
    if (name.size() >= 32 &&
        name.find_first_not_of(name.size() == 32 ? "0123456789abcdef" : "ACGT") == std::string::npos)
      return true;
    return std::ranges::any_of(
        kWords, [lower = lower_case(name)](std::string_view word) { return lower.find(word) != std::string::npos; });
  });
}

bool all_about(const std::vector<double>& sums, double total) {
  return std::ranges::all_of(sums, [total](double sum) { return std::abs(sum / total - 1) < 0.02; });
}

// The strongest evidence decides: known samples, known cell types, what sums to 1, and last the look of the names.
bool has_samples_in_columns(const Table& table, const KnownNames& known) {
  const Names row_names = table.columns[0].texts();
  Names column_names = table.names();
  column_names.erase(column_names.begin());
  if (known.count_samples) {
    const auto share = [&](const Names& names) {
      return static_cast<double>(known.count_samples(names)) / static_cast<double>(names.size());
    };
    const std::size_t in_rows = known.count_samples(row_names);
    if (in_rows > 0 && share(row_names) >= share(column_names) / 2) return in_rows < known.count_samples(column_names);
    if (known.count_samples(column_names) > 0) return true;
  }
  if (known.count_cell_types && known.count_cell_types(row_names) != known.count_cell_types(column_names)) {
    return known.count_cell_types(row_names) > known.count_cell_types(column_names);
  }
  const std::string corner = loose_name(table.columns[0].name);
  if (corner.starts_with("celltype") || std::ranges::count(kHeadsTypes, corner) > 0) return true;

  std::vector<std::size_t> rows;
  std::vector<double> row_sums(table.n_rows());
  std::vector<double> column_sums(column_names.size());
  for (std::size_t row = 0; row < table.n_rows(); ++row) {
    if (!names_a_summary(row_names[row])) rows.push_back(row);
  }
  for (std::size_t column = 0; column < column_names.size(); ++column) {
    if (names_a_summary(column_names[column])) continue;
    for (const std::size_t row : rows) {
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

TypeTable with_samples_in_rows(Table table, const CompositionChoices& choices, const KnownNames& known, Log& log) {
  if (choices.cell_types.empty()) refuse_rows_of_cells(table);
  const bool ids_named = !choices.sample_column.empty();
  if (ids_named) {
    const auto ids = table.columns.begin() + (&table.column(choices.sample_column) - table.columns.data());
    std::rotate(table.columns.begin(), ids, ids + 1);
  }
  std::map<std::string, std::string> taxonomy = take_annotations(table);
  if (is_long(table)) table = widened(table, ids_named);
  if (table.columns.size() < 2)
    throw Error("{}: it has one column. Give a column of IDs and one for each cell type.", table.file);
  const bool turn = choices.samples_in.empty()
                        ? !ids_named && table.find("IID") == nullptr && has_samples_in_columns(table, known)
                        : choices.samples_in == "columns";
  if (turn) {
    log.note("{}: samples are in columns", table.file);
    table = transposed(std::move(table));
  }
  if (!turn) taxonomy.clear();
  constexpr std::array<std::string_view, 5> kTotals{"total", "grandtotal", "sum", "mean", "average"};
  while (table.n_rows() > 1 && std::ranges::count(kTotals, loose_name(table.columns[0].cells.back())) > 0) {
    log.note("{}: {} is no sample", table.file, in_quotes(table.columns[0].cells.back()));
    table.lines.pop_back();
    for (Column& column : table.columns) column.cells.pop_back();
  }
  const std::string id_name = ids_named ? table.columns[0].name : "";
  return {take_sample_ids(std::move(table), id_name), std::move(taxonomy)};
}

bool names_a_summary(const std::string& column) {
  constexpr std::array<std::string_view, 10> kNames{
      "pvalue",      "correlation",           "pearsoncorrelation", "rmse",     "immunescore",
      "stromascore", "microenvironmentscore", "cytotoxicityscore",  "sigscore", "pval"};
  const std::string name = loose_name(column);
  return name.starts_with("absolutescore") || std::ranges::find(kNames, name) != kNames.end();
}

}  // namespace composcan::io
