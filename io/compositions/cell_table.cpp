#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "io/compositions/formats.h"
#include "io/tables/name_words.h"
#include "io/tables/table_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kOfSamples =
    "sample sampleid origident donor donorid iid patient patientid individual subject subjectid";
constexpr std::string_view kOfTallies = "freq n count ncells cellcount proportion fraction";

Names names_among(Names header, std::string_view list) {
  std::erase_if(header, [list](const std::string& name) { return !is_named(name, list); });
  return header;
}

std::size_t column_named(const TableReader& table, const std::string& name) {
  if (const auto place = find_name(table.header(), name)) return *place;
  throw Error("{}: there is no column {}. Choose among {}.", table.name(), in_quotes(name), listed(table.header(), 40));
}

std::size_t sample_column(const TableReader& table, const std::string& name) {
  const Names candidates = name.empty() ? names_among(table.header(), kOfSamples) : Names{name};
  if (candidates.size() == 1) return column_named(table, candidates[0]);
  throw Error("{}: it does not show which column holds each cell's sample. Name one of {} with --sample-col.",
              table.name(), listed(candidates.empty() ? table.header() : candidates, 40));
}

[[noreturn]] void refuse_tallies(const std::string& file, const std::string& sign) {
  throw Error(
      "{}: {}, so its rows are no single cells. Leave out --type-col, and give the columns sample, type and count.",
      file, sign);
}

// By sample and type, with a line end between them. Cells that lack either are under "".
using Tally = std::unordered_map<std::string, std::uint64_t>;

Tally tally_of(TableReader& table, std::size_t samples, std::size_t types) {
  Tally whole;
  table.read([&](const RecordBlock& block) -> InOrder {
    Tally part;
    std::string key;
    table.for_each_row(block, [&](const Fields& row, std::size_t) {
      key.clear();
      if (!is_missing(row[samples]) && !is_missing(row[types]))
        key.append(row[samples]).append("\n").append(row[types]);
      ++part[key];
    });
    return [&whole, part = std::move(part)] {
      for (const auto& [pair, count] : part) whole[pair] += count;
    };
  });
  return whole;
}

}  // namespace

CompositionFile count_cells(ByteStream bytes, const CompositionChoices& choices, Log& log) {
  TableReader table(std::move(bytes));
  const std::size_t types = column_named(table, choices.type_column);
  const std::size_t samples = sample_column(table, choices.sample_column);
  if (const Names tallies = names_among(table.header(), kOfTallies); !tallies.empty())
    refuse_tallies(table.name(), "it has the column " + in_quotes(tallies[0]));
  Tally tally = tally_of(table, samples, types);
  if (const auto unlabelled = tally.extract(""))
    log.note("{}: {} cells lack a sample or a type, and are left out", table.name(), unlabelled.mapped());
  if (tally.empty())
    throw Error("{}: no row has both a sample and a type. Check --sample-col and --type-col.", table.name());
  if (std::ranges::all_of(tally, [](const auto& entry) { return entry.second == 1; }))
    refuse_tallies(table.name(), "no sample has two rows of one " + in_quotes(table.header()[types]));

  const auto names_in = [](std::string_view pair) {
    const std::string_view sample = take_field(pair, '\n');
    return std::pair(composed(sample), composed(pair));
  };
  std::map<std::string, std::size_t> row_of;
  std::map<std::string, std::size_t> column_of;
  for (const auto& entry : tally) {
    const auto [sample, type] = names_in(entry.first);
    row_of[sample] = column_of[type] = 0;
  }
  CompositionFile composition{.file = table.name()};
  for (auto& [name, row] : row_of) {
    row = composition.ids.size();
    composition.ids.push_back({"", name});
  }
  for (auto& [name, column] : column_of) {
    column = composition.cell_types.size();
    composition.cell_types.push_back(name);
  }
  composition.allocate();
  for (const auto& [pair, count] : tally) {
    const auto [sample, type] = names_in(pair);
    composition.of_type(column_of[type])[row_of[sample]] += static_cast<double>(count);
  }
  log.note("{}: cells counted by {} and {}", table.name(), in_quotes(table.header()[samples]),
           in_quotes(table.header()[types]));
  return composition;
}

void refuse_rows_of_cells(const Table& table, const KnownNames& known) {
  const auto sign = std::ranges::find_if(table.columns, names_cell_quality, &Column::name);
  if (sign == table.columns.end()) return;
  // A table of samples may have the means of these measures.
  const Column& first = table.columns[0];
  const std::set<std::string_view> ids(first.cells.begin(), first.cells.end());
  const bool of_samples = (names_samples(first.name) && !is_named(first.name, "barcode id")) ||
                          (known.count_samples && known.count_samples(first.texts()) > 0);
  if (of_samples && 10 * ids.size() > table.n_rows() &&
      2 * std::ranges::count_if(table.columns, Table::is_numeric) > std::ssize(table.columns))
    return;
  throw Error(
      "{}, column {}: this table has a row for each cell. Name its column of cell types with --type-col, and that of "
      "samples with --sample-col.",
      table.file, in_quotes(sign->name));
}

}  // namespace composcan::io
