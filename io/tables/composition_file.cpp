#include "io/tables/composition_file.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "io/biom/biom_file.h"
#include "io/limits.h"
#include "io/tables/cell_table.h"
#include "io/tables/composition_checks.h"
#include "io/tables/composition_layout.h"
#include "io/tables/taxonomy.h"
#include "io/text.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::io {
namespace {

using Names = std::vector<std::string>;

// The places among `names` of those that --cell-types lists, or else of the `usual` ones, less --drop-columns.
std::vector<std::size_t> chosen_types(const Names& names, const CompositionChoices& choices, const std::string& file,
                                      const std::function<bool(std::size_t)>& usual) {
  const NameIndex index(names);
  const auto place_of = [&](const std::string& name) {
    if (const auto place = index.find(name)) return *place;
    throw Error("{}: there is no column {}. Choose among {}.", file, in_quotes(name), listed(names, 30));
  };
  std::vector<std::size_t> places;
  std::ranges::transform(choices.cell_types, std::back_inserter(places), place_of);
  for (std::size_t place = 0; place < names.size() && choices.cell_types.empty(); ++place) {
    if (usual(place)) places.push_back(place);
  }
  for (const std::string& name : choices.drop_columns) std::erase(places, place_of(name));
  if (places.size() < 2) {
    throw Error(
        "{}: fewer than two columns hold cell types' numbers. Check its separator and header; the columns are {}.",
        file, listed(names));
  }
  std::unordered_set<std::string_view> seen;
  for (const std::size_t place : places) {
    if (!seen.insert(names[place]).second)
      throw Error("{}: the cell type {} is there twice. Keep one, or rename it.", file, in_quotes(names[place]));
  }
  return places;
}

void read_shares(const Table& table, const Column& column, std::span<double> values) {
  for (std::size_t row = 0; row < table.n_rows(); ++row) {
    const double value = table.number(column, row);
    if (value < -1e-9) {  // deconvolution leaves such traces of rounding
      throw Error(
          "{}: {} is negative, so it is no share of cells. Set it to 0, or leave the column out with --drop-columns.",
          table.place(column, row), value);
    }
    values[row] = value < 0 ? 0 : value;
  }
}

CompositionFile from_table(const TypeTable& table, const CompositionChoices& choices, Log& log) {
  std::vector<std::uint8_t> holds_shares(table.columns.size());
  parallel_for(std::ssize(table.columns), [&](std::ptrdiff_t c) {
    const Column& column = table.columns[c];
    holds_shares[c] =
        !names_a_summary(column.name) && Table::is_numeric(column) && !std::ranges::all_of(column.cells, is_missing);
  });
  Names passed_over;
  const std::vector<std::size_t> places = chosen_types(table.names(), choices, table.file, [&](std::size_t c) {
    if (holds_shares[c] == 0) passed_over.push_back(table.columns[c].name);
    return holds_shares[c] != 0;
  });
  if (!passed_over.empty()) log.note("{}: not cell types: {}", table.file, listed(passed_over));

  CompositionFile composition{.file = table.file, .ids = table.ids};
  for (const std::size_t c : places) {
    composition.cell_types.push_back(table.columns[c].name);
    if (const auto lineage = table.taxonomy.find(table.columns[c].name); !table.taxonomy.empty())
      composition.taxonomy.push_back(lineage == table.taxonomy.end() ? "" : lineage->second);
  }
  composition.allocate();
  parallel_for(std::ssize(places), [&](std::ptrdiff_t type) {
    read_shares(table, table.columns[places[type]], composition.of_type(type));
  });
  return composition;
}

CompositionFile with_chosen_types(CompositionFile composition, const CompositionChoices& choices) {
  Names kept(composition.cell_types.size());
  for (const std::size_t type :
       chosen_types(composition.cell_types, choices, composition.file, [](std::size_t) { return true; }))
    kept[type] = composition.cell_types[type];
  composition.regroup(kept);
  return composition;
}

}  // namespace

void CompositionFile::allocate() {
  const std::size_t count = ids.size() * cell_types.size();
  if (count > kMostCompositionValues) {
    throw Error("{}: {} samples by {} types are beyond the limit of {} values. Take a subset.", file, ids.size(),
                cell_types.size(), kMostCompositionValues);
  }
  require_memory(static_cast<double>(sizeof(double) * count), file);
  values.assign(count, 0);
}

// In place: a group never lies after its first member.
void CompositionFile::regroup(const Names& groups) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t type = 0; type < groups.size(); ++type) {
    if (groups[type].empty()) continue;
    const auto [entry, is_first] = places.emplace(groups[type], places.size());
    const std::size_t group = entry->second;
    if (!is_first) {
      std::ranges::transform(of_type(group), of_type(type), of_type(group).begin(), std::plus());
      continue;
    }
    cell_types[group] = groups[type];
    if (group == type) continue;
    std::ranges::copy(of_type(type), of_type(group).begin());
    if (!taxonomy.empty()) taxonomy[group] = taxonomy[type];
  }
  cell_types.resize(places.size());
  taxonomy.resize(std::min(taxonomy.size(), places.size()));
  values.resize(places.size() * ids.size());
}

CompositionFile read_composition_file(const std::filesystem::path& path, const CompositionChoices& choices,
                                      const KnownNames& known, Log& log) {
  ByteStream bytes(path);
  const bool of_cells = !choices.type_column.empty();
  const bool is_table = !of_cells && !is_biom(bytes.start());
  CompositionFile composition =
      is_table ? from_table(with_samples_in_rows(read_table(std::move(bytes)), choices, known, log), choices, log)
               : with_chosen_types(of_cells ? count_cells(std::move(bytes), choices, log) : read_biom(std::move(bytes)),
                                   choices);
  if (is_table) refuse_distance_matrix(composition);
  if (choices.cell_types.empty()) keep_one_rank(composition, choices.rank, log);
  if (is_table && choices.cell_types.empty()) refuse_other_columns(composition);
  composition.counts = of_cells || holds_counts(composition);
  if (!choices.rank.empty()) sum_to_rank(composition, choices.rank);
  return composition;
}

}  // namespace composcan::io
