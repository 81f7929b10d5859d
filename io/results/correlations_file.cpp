#include "io/results/correlations_file.h"

#include <algorithm>
#include <cmath>

#include "io/input_file.h"
#include "io/line_reader.h"
#include "io/output_file.h"
#include "io/results/manifest.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMembersMark = "#members";
constexpr std::string_view kColumnMark = "#column\t";

fs::path path_beside(const fs::path& table) { return table.string() + ".correlations"; }

std::vector<std::string> effect_names(const std::vector<ResultColumn>& columns) {
  std::vector<std::string> names;
  for (const ResultColumn& column : columns) {
    if (column.is_lineage_effect()) names.push_back(column.name);
  }
  return names;
}

}  // namespace

void write_correlations(const fs::path& table, const std::vector<ResultColumn>& columns,
                        const std::vector<double>& correlations, const LineageMembers& members) {
  if (is_pipe(table)) return;
  if (correlations.empty()) {
    fs::remove(path_beside(table));
    return;
  }
  const std::vector<std::string> names = effect_names(columns);
  RowWriter rows;
  rows.row(names);
  for (std::size_t k = 0; k < correlations.size(); ++k) {
    rows.number(correlations[k]);
    if ((k + 1) % names.size() == 0) rows.end_row();
  }
  for (const auto& [lineage, digest] : members) rows.written(kMembersMark).text(lineage).written(digest).end_row();
  for (const ResultColumn& column : columns) {
    if (!column.test.empty() && column.pooling != Pooling::lineage_effect)
      rows.written(std::string(kColumnMark) + to_json_text(column)).end_row();
  }
  write_file(path_beside(table), rows.view());
}

std::vector<double> read_correlations(const fs::path& table, const std::vector<ResultColumn>& columns) {
  if (!fs::exists(path_beside(table))) return {};
  LineReader lines(path_beside(table));
  const std::vector<std::string> names = effect_names(columns);
  const auto refuse = [&] {
    throw Error(
        "{}, line {}: these are not the correlations of the effects in {}. Write both again with composcan merge.",
        lines.name(), lines.line_number(), table.string());
  };
  std::vector<std::string_view> cells;
  if (!lines.next_words(cells) || !std::ranges::equal(cells, names, {}, from_cell)) refuse();
  std::vector<double> correlations;
  while (lines.next_words(cells) && !cells[0].starts_with('#')) {
    for (const std::string_view cell : cells) {
      if (!(std::abs(correlations.emplace_back(parse_exactly<double>(cell).value_or(2))) <= 1)) refuse();
    }
  }
  if (correlations.size() != names.size() * names.size()) refuse();
  return correlations;
}

LineageMembers read_lineage_members(const fs::path& table) {
  LineageMembers members;
  if (!fs::exists(path_beside(table))) return members;
  LineReader lines(path_beside(table));
  for (std::vector<std::string_view> cells; lines.next_words(cells);) {
    if (cells.size() == 3 && cells[0] == kMembersMark) members.emplace(from_cell(cells[1]), cells[2]);
  }
  return members;
}

std::vector<ResultColumn> with_stored_columns(const fs::path& table, std::vector<ResultColumn> columns) {
  if (!fs::exists(path_beside(table))) return columns;
  LineReader lines(path_beside(table));
  for (std::string_view line; lines.next(line);) {
    if (!line.starts_with(kColumnMark)) continue;
    const auto stored = parse_record<ResultColumn>(std::string(line.substr(kColumnMark.size())), path_beside(table));
    std::ranges::replace(columns, stored.name, stored, &ResultColumn::name);
  }
  return columns;
}

}  // namespace composcan::io
