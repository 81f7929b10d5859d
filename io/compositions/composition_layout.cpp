#include <algorithm>
#include <cmath>
#include <set>

#include "io/compositions/formats.h"
#include "io/compositions/gates.h"
#include "io/compositions/taxonomy.h"
#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kTaxonNumbers = "ncbitaxid taxid taxonomyid";
constexpr std::string_view kRankCodes = "taxonomylvl lvltype rank taxrank taxonomyrank level";

void move_to_front(Table& table, const Column& column) {
  const auto place = table.columns.begin() + (&column - table.columns.data());
  std::rotate(table.columns.begin(), place, place + 1);
}

void keep_rows(Table& table, const std::function<bool(std::size_t)>& keeps) {
  std::vector<bool> kept(table.n_rows());
  for (std::size_t row = 0; row < kept.size(); ++row) kept[row] = keeps(row);
  if (std::ranges::count(kept, false) == 0) return;
  keep_marked(table.lines, kept);
  for (Column& column : table.columns) keep_marked(column.cells, kept);
}

const Column* column_among(const Table& table, std::string_view names) {
  const auto found =
      std::ranges::find_if(table.columns, [&](const Column& column) { return is_named(column.name, names); });
  return found == table.columns.end() ? nullptr : &*found;
}

// A header that lacks the last column's name looks like R's, which lacks the first column's. The reader has then put
// each gate's name above the next column.
void realign_gate_names(Table& table) {
  std::vector<Column>& columns = table.columns;
  if (!columns[0].name.empty() || !Table::is_numeric(columns[0]) || !names_a_gate(columns.back().name) ||
      !std::ranges::none_of(columns.back().cells, looks_numeric) || Table::is_numeric(columns.back()))
    return;
  for (std::size_t k = 1; k < columns.size(); ++k) std::swap(columns[k - 1].name, columns[k].name);
}

// Where the first column holds abundances, the names of the rows are in a column that is unnamed or is named for
// samples. IDs may be numbers too, so a first column of numbers alone does not show that.
void move_row_names_to_front(Table& table, const KnownNames& known) {
  const Column& first = table.columns[0];
  if (first.name.empty() || names_samples(first.name) || !Table::is_numeric(first)) return;
  const bool is_gate = names_a_gate(first.name);
  if (!is_gate && known.count_samples && known.count_samples(first.texts()) > 0) return;
  const auto is_distinct = [&](const Column& column) {
    return std::set(column.cells.begin(), column.cells.end()).size() == table.n_rows();
  };
  const Column* unnamed = nullptr;
  for (const Column& column : table.columns) {
    if (names_sample_ids(column.name) || (is_gate && names_samples(column.name))) return move_to_front(table, column);
    if (column.name.empty() && (is_gate || (!Table::is_numeric(column) && is_distinct(column)))) unnamed = &column;
  }
  if (unnamed == nullptr && !is_gate) return;
  const auto is_fraction = [&](std::string_view cell) {
    return std::fmod(table.numbers.parse(cell).value_or(0), 1) != 0;
  };
  if (unnamed != nullptr && (is_gate || !is_distinct(first) || std::ranges::any_of(first.cells, is_fraction)))
    return move_to_front(table, *unnamed);
  throw Error(
      "{}, column {}: the first column holds numbers, and the table does not show which column names the samples. Give "
      "that column the header 'sample', or name it with --sample-col.",
      table.file, in_quotes(first.name));
}

// Bracken gives each sample the columns _num and _frac, and KrakenTools _all and _lvl. Of a pair, the first is kept.
void strip_sample_suffixes(Table& table, bool lists_taxa, const KnownNames& known) {
  const Names names = table.names();
  Names lower = names;  // only the suffixes are in lower case, as a and A may be two samples
  for (std::string& name : lower) {
    if (const std::size_t end = name.rfind('_'); end != std::string::npos)
      name = name.substr(0, end) + lower_case(name.substr(end));
  }
  const std::set<std::string_view> header(lower.begin(), lower.end());
  Names stripped = names;
  for (const auto& [kept, spare] : {std::pair<std::string, std::string>{"_num", "_frac"}, {"_all", "_lvl"}}) {
    for (std::size_t k = 1; k < names.size(); ++k) {
      if (!(lower[k].ends_with(kept) || lower[k].ends_with(spare)) || is_named(names[k], kRankCodes)) continue;
      const std::string stem = names[k].substr(0, names[k].rfind('_'));
      stripped[k] =
          (lower[k].ends_with(spare) && header.contains(stem + kept)) || lower_case(stem) == "tot" ? "" : stem;
    }
  }
  if (stripped == names ||
      !(lists_taxa || (known.count_samples && known.count_samples(stripped) > known.count_samples(names))))
    return;
  for (std::size_t k = 1; k < names.size(); ++k)
    table.columns[k].name = lower_case(names[k]) == "perc" ? "" : stripped[k];
  table.columns.erase(std::remove_if(table.columns.begin() + 1, table.columns.end(),
                                     [](const Column& column) { return column.name.empty(); }),
                      table.columns.end());
}

// For a table with a row for each type. Leaves it the types' names and the samples' columns, and returns each type's
// lineage by its name, if the table has them.
std::map<std::string, std::string> take_annotations(Table& table, const CompositionChoices& choices, Log& log) {
  std::map<std::string, std::string> taxonomy;
  const std::vector<std::string_view>& names = table.columns[0].cells;
  const Column* ranks = column_among(table, kRankCodes);
  const std::vector<std::string> clades =
      ranks != nullptr ? clades_of_one_rank(names, ranks->cells, choices.rank) : Names();
  const Column* lineages = column_among(table, "taxonomy consensuslineage");
  Names left_out;
  std::vector<const Column*> rank_columns;  // as DADA2 and phyloseq have them
  for (const std::string_view rank : kRanks) {
    const Column* column = column_among(table, rank == "kingdom" ? "kingdom domain" : rank);
    if (column == nullptr) break;
    rank_columns.push_back(column);
  }
  for (std::size_t row = 0; row < table.n_rows(); ++row) {
    std::string lineage(lineages != nullptr ? lineages->cells[row] : "");
    for (std::size_t k = 0; k < rank_columns.size() && lineages == nullptr; ++k)
      lineage.append(k == 0 ? "" : ";").append(rank_columns[k]->cells[row]);
    if (lineage.empty() && !clades.empty()) lineage = clades[row];
    if (!lineage.empty() || lineages != nullptr) taxonomy.emplace(names[row], lineage);
  }
  if (const auto n_others = std::ranges::count(clades, ""); n_others > 0) {
    log.note("{}: {} clades of other ranks are left out", table.file, n_others);
    keep_rows(table, [&](std::size_t row) { return !clades[row].empty(); });
  }
  const NameIndex dropped(choices.drop_columns);
  const auto is_annotation = [&](const Column& column) {
    if (dropped.find(column.name)) return true;  // it may be a sample, whose name stays out of the log
    const bool is_text = !looks_numeric(column.cells[0]) && !Table::is_numeric(column);
    if (!is_text && !is_named(column.name, kTaxonNumbers) &&
        !is_named(column.name, "confidence taxonomy consensuslineage"))
      return false;
    left_out.push_back(column.name);
    return true;
  };
  table.columns.erase(std::remove_if(table.columns.begin() + 1, table.columns.end(), is_annotation),
                      table.columns.end());
  if (!left_out.empty()) log.note("{}: not samples: {}", table.file, listed(left_out));
  return taxonomy;
}

// Whether each row, or each column, sums to 1 or to 100.
bool sum_to_one(const Table& table, bool rows) {
  constexpr std::size_t kRowsTried = 200;  // a longer table is of samples or taxa, and has no fit statistics as rows
  std::vector<std::size_t> lines;
  std::vector<const Column*> columns;
  for (std::size_t row = 0; row < table.n_rows(); ++row) {
    if (table.n_rows() > kRowsTried || !names_no_abundance(table.columns[0].cells[row])) lines.push_back(row);
    if (rows && lines.size() == kRowsTried) break;
  }
  for (const Column& column : std::span(table.columns).subspan(1)) {
    if (!names_no_abundance(column.name)) columns.push_back(&column);
  }
  return std::ranges::any_of(std::vector{1.0, 100.0}, [&](double total) {
    for (std::size_t i = 0; i < (rows ? lines.size() : columns.size()); ++i) {
      double sum = 0;
      for (std::size_t k = 0; k < (rows ? columns.size() : lines.size()); ++k)
        sum += table.numbers.parse(columns[rows ? k : i]->cells[lines[rows ? i : k]]).value_or(0);
      if (std::abs(sum / total - 1) >= 0.02) return false;
    }
    return true;
  });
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
  if (const bool columns = sum_to_one(table, false); columns != sum_to_one(table, true)) return columns;
  const auto types_in_rows = std::ranges::count_if(row_names, looks_like_cell_type);
  const auto types_in_columns = std::ranges::count_if(column_names, looks_like_cell_type);
  // The first cell may head the first column or the first row, and stays where it is when a table is turned.
  const std::string& corner = table.columns[0].name;
  if (loose_name(corner).starts_with("celltype") || is_named(corner, "otuid otu asv asvid featureid cladename taxon") ||
      column_among(table, "taxonomy consensuslineage") != nullptr)
    return types_in_rows > 0 || 3 * types_in_columns < std::ssize(column_names);
  return !names_sample_ids(corner) && types_in_columns == 0 && types_in_rows > 0;
}

// Spreadsheets, FlowJo and pandas put such rows below the samples, or a total above them.
void drop_summary_rows(Table& table, Log& log) {
  const std::vector<std::string_view>& ids = table.columns[0].cells;
  const std::size_t first = ids.size() > 1 && is_named(ids[0], "total grandtotal sum mean average") ? 1 : 0;
  std::size_t end = ids.size();
  while (end > first + 1 &&
         is_named(ids[end - 1], "total totals grandtotal sum all mean average median sd std stdev stddev sem cv"))
    --end;
  keep_rows(table, [&](std::size_t row) {
    if (row < first || row >= end) log.note("{}: {} is no sample", table.file, in_quotes(ids[row]));
    return row >= first && row < end;
  });
}

}  // namespace

TypeTable with_samples_in_rows(Table table, const CompositionChoices& choices, const KnownNames& known, Log& log) {
  if (choices.cell_types.empty()) refuse_rows_of_cells(table, known);
  const Names header = table.names();
  const bool ids_named = !choices.sample_column.empty();
  bool rows_are_samples = ids_named || table.find("IID") != nullptr;
  if (ids_named) move_to_front(table, table.column(choices.sample_column));
  // mothur's first column is the distance at which it clustered.
  if (table.find("numOtus") != nullptr)
    std::erase_if(table.columns, [](const Column& column) { return is_named(column.name, "label numotus"); });
  if (table.n_rows() > 1 && is_named(table.columns[0].cells.back(), "total grandtotal")) drop_summary_rows(table, log);
  if (auto wide = widened(table, choices, known, log)) {
    table = std::move(wide->table);
    rows_are_samples = wide->samples_are_known;
  }
  if (table.columns.size() < 2)
    throw Error("{}: it has one column. Give a column of IDs and one for each cell type.", table.file);
  if (!rows_are_samples && !choices.literal) {
    realign_gate_names(table);
    move_row_names_to_front(table, known);
  }
  const bool lists_taxa =
      !rows_are_samples && choices.samples_in != "rows" && column_among(table, kTaxonNumbers) != nullptr;
  if (const Column* names = lists_taxa ? column_among(table, "name") : nullptr) move_to_front(table, *names);
  if (!rows_are_samples) strip_sample_suffixes(table, lists_taxa, known);
  const bool turn = choices.samples_in.empty()
                        ? !rows_are_samples && (lists_taxa || has_samples_in_columns(table, known))
                        : choices.samples_in == "columns";
  std::map<std::string, std::string> taxonomy;
  if (turn) {
    log.note("{}: samples are in columns", table.file);
    taxonomy = take_annotations(table, choices, log);
    if (table.columns.size() < 2)
      throw Error("{}: no column holds a sample's numbers. Check its separator, and --samples-in.", table.file);
    table = transposed(std::move(table));
  }
  drop_summary_rows(table, log);
  const std::string id_name = ids_named ? table.columns[0].name : "";
  return {take_sample_ids(std::move(table), id_name), std::move(taxonomy), header};
}

}  // namespace composcan::io
