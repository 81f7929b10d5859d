#include <algorithm>
#include <unordered_map>

#include "io/compositions/formats.h"
#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

using LongColumns = std::vector<const Column*>;

// A column's cells, numbered by their first appearance.
struct Levels {
  explicit Levels(const Column& of) : column(&of) {
    std::unordered_map<std::string_view, std::size_t> numbers(of.cells.size());
    for (const std::string_view cell : of.cells) {
      const auto [entry, is_new] = numbers.emplace(cell, numbers.size());
      if (is_new) first_rows.push_back(of_row.size());
      of_row.push_back(entry->second);
    }
  }

  [[nodiscard]] std::size_t size() const { return first_rows.size(); }
  [[nodiscard]] bool repeat() const { return size() < of_row.size(); }

  [[nodiscard]] bool determine(const Column& other) const {
    for (std::size_t row = 0; row < of_row.size(); ++row) {
      if (other.cells[row] != other.cells[first_rows[of_row[row]]]) return false;
    }
    return true;
  }

  const Column* column;
  std::vector<std::size_t> of_row;
  std::vector<std::size_t> first_rows;
};

bool names_types(const Column* column) {
  return NameWords(column->name).has("celltype celltypes cluster clusters metacluster leiden louvain annotation") ||
         loose_name(column->name).find("celltype") != std::string::npos ||
         is_named(column->name, "otu otuid asv featureid taxon variable population subset");
}

bool is_tally(const Column* column) { return names_a_tally(column->name); }

bool has_whole_numbers(const Column* column) {
  return std::ranges::all_of(column->cells, [](std::string_view cell) {
    return parse_exactly<long>(cell.ends_with(".0") ? cell.substr(0, cell.size() - 2) : cell) || is_missing(cell);
  });
}

LongColumns those(LongColumns columns, const std::function<bool(const Column*)>& holds) {
  std::erase_if(columns, [&](const Column* column) { return !holds(column); });
  return columns;
}

// The column with the most known samples, among those that are named as samples if any is.
std::pair<const Column*, bool> sample_column(const LongColumns& columns, const KnownNames& known) {
  constexpr std::size_t kMostTried = 6;
  constexpr std::size_t kRowsTried = 5000;
  const LongColumns named =
      those(columns, [](const Column* c) { return names_samples(c->name) && !is_named(c->name, "fid"); });
  LongColumns candidates =
      !named.empty() ? named : those(columns, [](const Column* c) { return !names_types(c) && !is_tally(c); });
  if (candidates.empty()) return {nullptr, false};
  candidates.resize(std::min(candidates.size(), kMostTried));
  std::pair<const Column*, std::size_t> best{candidates[0], 0};
  if (!known.count_samples || named.size() == 1 || !Levels(*candidates[0]).repeat())
    return {best.first, !named.empty()};
  for (const Column* column : candidates) {
    const std::size_t count = known.count_samples(
        {column->cells.begin(), column->cells.begin() + std::min(kRowsTried, column->cells.size())});
    if (count > best.second) best = {column, count};
  }
  return {best.first, !named.empty() || best.second > 0};
}

// `varying` differ between a sample's rows. Numbers may label the types, if most samples have most of them.
std::optional<Levels> type_levels(const LongColumns& varying, const Levels& samples) {
  std::optional<Levels> best;
  std::pair<int, std::size_t> best_claim{0, 0};
  for (const Column* column : varying) {
    const bool is_text = !Table::is_numeric(*column);
    if (is_tally(column) || !(is_text || names_types(column) || has_whole_numbers(column))) continue;
    Levels levels(*column);
    const bool fills_grid = samples.size() > 2 && levels.size() * samples.size() <= 2 * column->cells.size();
    const bool beside_tallies = those(varying, is_tally).size() + 1 == varying.size();
    const int claim = names_types(column) ? 3 : is_text ? 2 : fills_grid || beside_tallies ? 1 : 0;
    // Of two labels, such as a species and its genus, the finer one is the type. Of two numbers, it is the count.
    const std::pair full_claim(claim, claim == 1 ? column->cells.size() - levels.size() : levels.size());
    if (claim == 0 || !levels.repeat() || full_claim <= best_claim) continue;
    best = std::move(levels);
    best_claim = full_claim;
  }
  return best;
}

// Nothing if several columns hold numbers, as in a wide table with a row for each visit.
const Column* value_column(const Table& table, const LongColumns& varying, const Levels& types) {
  LongColumns values = those(varying, [&](const Column* c) { return c != types.column && Table::is_numeric(*c); });
  if (values.size() > 1) values = those(values, [&](const Column* c) { return !types.determine(*c); });
  if (values.size() <= 1) return values.empty() ? nullptr : values[0];
  if (std::ranges::all_of(values, is_tally)) {
    const LongColumns counts = those(values, has_whole_numbers);
    return counts.empty() ? values[0] : counts[0];
  }
  if (!names_types(types.column)) return nullptr;
  std::vector<std::string> names;
  for (const Column* column : values) names.push_back(column->name);
  throw Error(
      "{}: it has a row for each sample and {}, and several columns of numbers: {}. Leave out all but the abundance "
      "with --drop-columns.",
      table.file, in_quotes(types.column->name), listed(names));
}

Table spread(const Table& table, const Levels& samples, const Levels& types, const Column& values) {
  if (samples.size() * types.size() > 100 * table.n_rows()) {
    throw Error("{}: few pairs of {} are listed. Give sample, cell type and count.", table.file,
                listed({samples.column->name, types.column->name}));
  }
  Table wide{.file = table.file, .columns = {{"", {}}}, .numbers = table.numbers, .text = table.text};
  for (const std::size_t row : samples.first_rows) {
    wide.columns[0].cells.push_back(samples.column->cells[row]);
    wide.lines.push_back(table.lines[row]);
  }
  for (const std::size_t row : types.first_rows)
    wide.columns.push_back({std::string(types.column->cells[row]), std::vector<std::string_view>(samples.size(), "0")});
  std::vector<bool> seen(samples.size() * types.size());
  for (std::size_t row = 0; row < table.n_rows(); ++row) {
    const std::size_t pair = samples.of_row[row] * types.size() + types.of_row[row];
    if (seen[pair]) {
      throw Error(
          "{}: this sample and cell type are listed twice. Sum or remove one, or name the column that tells samples "
          "apart with --sample-col.",
          table.place(*types.column, row));
    }
    seen[pair] = true;
    static_cast<void>(table.number(values, row));  // a bad cell is named where it stands in the file
    wide.columns[1 + types.of_row[row]].cells[samples.of_row[row]] = values.cells[row];
  }
  wide.columns.erase(std::remove_if(wide.columns.begin() + 1, wide.columns.end(),
                                    [](const Column& type) { return is_missing(type.name); }),
                     wide.columns.end());
  return wide;
}

}  // namespace

std::optional<WidenedTable> widened(const Table& table, const CompositionChoices& choices, const KnownNames& known,
                                    Log& log) {
  constexpr std::size_t kMostLongColumns = 200;
  if (table.columns.size() < 3 || table.columns.size() > kMostLongColumns) return std::nullopt;
  const NameIndex header(table.names());
  const auto in_header = [&](const std::string& name) { return header.find(name).has_value(); };
  if (choices.cell_types.size() > 1 && std::ranges::all_of(choices.cell_types, in_header)) return std::nullopt;
  const NameIndex dropped(choices.drop_columns);
  LongColumns columns;
  for (const Column& column : table.columns) {
    if (!dropped.find(column.name)) columns.push_back(&column);
  }
  const auto [ids, ids_are_known] =
      choices.sample_column.empty() ? sample_column(columns, known) : std::pair(table.columns.data(), true);
  if (ids == nullptr) return std::nullopt;
  const Levels samples(*ids);
  if (!samples.repeat()) return std::nullopt;
  const LongColumns varying = those(columns, [&](const Column* c) {
    return !c->name.empty() && !is_named(c->name, "index unnamed0") && !samples.determine(*c);
  });
  const std::optional<Levels> types = type_levels(varying, samples);
  const Column* values = types ? value_column(table, varying, *types) : nullptr;
  if (values == nullptr) return std::nullopt;
  log.note("{}: a long table, of {} by {} and {}", table.file, in_quotes(values->name), in_quotes(ids->name),
           in_quotes(types->column->name));
  return WidenedTable{spread(table, samples, *types, *values), ids_are_known};
}

}  // namespace composcan::io
