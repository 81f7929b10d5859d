#include "io/tables/table.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "io/tables/name_words.h"
#include "io/tables/table_reader.h"
#include "io/text.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::io {
namespace {

bool is_row_numbers(const Column& column) {
  double previous = -1;
  return std::ranges::all_of(column.cells, [&](std::string_view cell) {
    const auto number = parse_exactly<unsigned>(cell);
    return number && std::exchange(previous, *number) < *number;
  });
}

bool holds_distinct_words(const Column& column) {
  return !Table::is_numeric(column) && std::set(column.cells.begin(), column.cells.end()).size() == column.cells.size();
}

std::vector<std::string_view> take_column(Table& table, const Column* column) {
  const auto place = table.columns.begin() + (column - table.columns.data());
  std::vector<std::string_view> cells = std::move(place->cells);
  table.columns.erase(place);
  return cells;
}

// The first column, unless it holds no names and another column says that it does.
const Column* id_column(const Table& table) {
  if (const Column* named = table.find("IID")) return named;
  const Column& first = table.columns.front();
  if (names_sample_ids(first.name) || holds_distinct_words(first)) return &first;
  const auto named = std::ranges::find_if(table.columns, names_sample_ids, &Column::name);
  return named == table.columns.end() ? &first : &*named;
}

// R and pandas write row numbers in a first column, before the real IDs. After sorting, they are in any order.
void drop_row_numbers(Table& table) {
  const Column& first = table.columns[0];
  if (table.columns.size() < 3 ||
      !(loose_name(first.name).empty() || is_named(first.name, "x unnamed0 index") || first.name == "...1"))
    return;
  const bool has_ids =
      std::ranges::any_of(table.columns, names_sample_ids, &Column::name) || table.find("Var1") != nullptr;
  const auto is_whole = [](std::string_view cell) { return parse_exactly<unsigned>(cell).has_value(); };
  if (has_ids ? std::ranges::all_of(first.cells, is_whole)
              : is_row_numbers(first) && holds_distinct_words(table.columns[1]))
    table.columns.erase(table.columns.begin());
}

// The rows of one block, as a table of their own.
Table rows_of(const TableReader& reader, const RecordBlock& block) {
  Table rows{.columns = std::vector<Column>(reader.header().size()), .numbers = reader.numbers()};
  for (Column& column : rows.columns) column.cells.reserve(block.records.size());
  const auto text = std::make_shared<std::string>();
  text->reserve(block.text.size());  // the cells point into it as it fills
  reader.for_each_row(block, [&](const Fields& row, std::size_t line) {
    rows.lines.push_back(line);
    for (std::size_t i = 0; i < row.size(); ++i) {
      rows.columns[i].cells.emplace_back(text->data() + text->size(), row[i].size());
      text->append(row[i]);
      rows.numbers.learn(row[i]);
    }
  });
  rows.text = {text};
  return rows;
}

void append(Table& table, const Table& rows) {
  if (const std::size_t n_rows = table.n_rows() + rows.n_rows(); n_rows > table.lines.capacity()) {
    const std::size_t capacity = n_rows + table.n_rows() / 2;
    // Room for the cells' places, and as much again for their text.
    const auto bytes =
        static_cast<double>(2 * sizeof(std::string_view) * (capacity - table.n_rows()) * table.columns.size());
    require_memory(bytes, table.file + ", for its next rows");
    table.lines.reserve(capacity);
    for (Column& column : table.columns) column.cells.reserve(capacity);
  }
  table.lines.insert(table.lines.end(), rows.lines.begin(), rows.lines.end());
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::vector<std::string_view>& cells = table.columns[i].cells;
    cells.insert(cells.end(), rows.columns[i].cells.begin(), rows.columns[i].cells.end());
  }
  table.numbers.learn(rows.numbers);
  table.text.push_back(rows.text[0]);
}

}  // namespace

std::vector<std::string> Table::names() const {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

const Column* Table::find(const std::string& name) const {
  const auto place = find_name(names(), name);
  return place ? &columns[*place] : nullptr;
}

const Column& Table::column(const std::string& name) const {
  if (const Column* found = find(name)) return *found;
  throw Error("{}: there is no column {}. Choose among {}.", file, in_quotes(name), listed(names(), 30));
}

bool Table::is_numeric(const Column& column) {
  const auto n_present = std::ssize(column.cells) - std::ranges::count_if(column.cells, is_missing);
  if (2 * std::ranges::count_if(column.cells, looks_numeric) >= n_present) return true;
  std::set<std::string_view> numbers;
  std::set<std::string_view> words;
  for (const std::string_view cell : column.cells) (looks_numeric(cell) ? numbers : words).insert(cell);
  return numbers.size() > 2 * words.size();
}

double Table::number(const Column& column, std::size_t row) const {
  const std::string_view cell = column.cells[row];
  if (const auto value = numbers.parse(cell)) return *value;
  if (is_missing(cell)) return std::nan("");
  throw Error("{}: {}", place(column, row), numbers.complaint(cell));
}

std::string Table::place(const Column& column, std::size_t row) const {
  if (turned) return fmt::format("{}, row {}, column {}", file, in_quotes(column.name), lines[row]);
  return fmt::format("{}, line {}, column {}", file, lines[row], in_quotes(column.name));
}

Table read_table(ByteStream bytes) {
  TableReader reader(std::move(bytes));
  Table table{.file = reader.name(), .numbers = reader.numbers()};
  for (const std::string& name : reader.header()) table.columns.push_back({name, {}});
  const std::vector<std::string> types = reader.declared_types();
  for (std::size_t i = 0; i < std::min(types.size(), table.columns.size()); ++i)
    table.columns[i].categorical = lower_case(types[i]) == "categorical";
  reader.read([&](const RecordBlock& block) -> InOrder {
    return [&table, rows = rows_of(reader, block)] { append(table, rows); };
  });
  std::erase_if(table.columns, [](const Column& column) {
    return column.name.empty() && std::ranges::all_of(column.cells, &std::string_view::empty);
  });
  if (table.n_rows() == 0)
    throw Error("{}: there are no rows below the header. Check that this is the right file.", table.file);
  std::set<std::string> seen;
  for (const Column& column : table.columns) {
    if (!seen.insert(column.name).second) {
      throw Error("{}, header: two columns are named {}. Give each column a name of its own in the first line.",
                  table.file, in_quotes(column.name));
    }
  }
  drop_row_numbers(table);
  return table;
}

Table transposed(Table table) {
  require_memory(static_cast<double>(sizeof(std::string_view) * table.n_rows() * table.columns.size()), table.file);
  Table turned{.file = table.file, .numbers = table.numbers, .turned = true, .text = std::move(table.text)};
  const std::size_t n_rows = table.columns.size() - 1;
  turned.columns.push_back({"", {}});
  for (Column& column : std::span(table.columns).subspan(1)) {
    turned.lines.push_back(turned.lines.size() + 2);
    turned.columns[0].cells.emplace_back(*turned.text.emplace_back(std::make_shared<std::string>(column.name)));
  }
  for (std::size_t row = 0; row < table.n_rows(); ++row) {
    Column& column = turned.columns.emplace_back(Column{std::string(table.columns[0].cells[row]), {}});
    column.cells.resize(n_rows);
    for (std::size_t i = 0; i < n_rows; ++i) column.cells[i] = table.columns[i + 1].cells[row];
  }
  return turned;
}

SampleTable take_sample_ids(Table table, const std::string& id_name) {
  const Column* ids = id_name.empty() ? id_column(table) : &table.column(id_name);
  const std::vector<std::string> names = table.names();
  if (id_name.empty() && !ids->name.empty() && !names_samples(ids->name) && !is_named(ids->name, "celltype") &&
      std::ranges::any_of(names, looks_numeric)) {
    throw Error("{}: the first line ({}) holds values, not names. Add a header that starts with IID.", table.file,
                listed(names, 4));
  }
  const bool has_family = loose_name(ids->name) == "iid" && table.find("FID") != nullptr;
  if (const auto blank = std::ranges::find(ids->cells, ""); blank != ids->cells.end()) {
    throw Error("{}: the sample has no ID. Name it, or remove the line.",
                table.place(*ids, blank - ids->cells.begin()));
  }
  const std::vector<std::string_view> individuals = take_column(table, ids);
  const auto families = has_family ? take_column(table, table.find("FID")) : std::vector<std::string_view>();
  SampleTable samples{std::move(table), {}};
  for (std::size_t row = 0; row < individuals.size(); ++row)
    samples.ids.push_back(plink_sample_id(has_family ? families[row] : "", individuals[row]));
  return samples;
}

std::vector<SampleId> read_sample_list(const std::filesystem::path& path) {
  const auto records = read_records(path);
  const bool has_header = !records.empty() && names_sample_ids(records[0][0]);
  const bool one_name = has_header && loose_name(records[0][0]) != "fid";
  std::vector<SampleId> ids;
  for (std::size_t i = has_header ? 1 : 0; i < records.size(); ++i) {
    const auto& record = records[i];
    ids.push_back(one_name || record.size() == 1 ? SampleId{"", record[0]} : plink_sample_id(record[0], record[1]));
  }
  return ids;
}

}  // namespace composcan::io
