#include "io/compositions/composition_file.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "io/compositions/abundances.h"
#include "io/compositions/formats.h"
#include "io/compositions/gates.h"
#include "io/compositions/taxonomy.h"
#include "io/limits.h"
#include "io/tables/missing_values.h"
#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::io {
namespace {

using Names = std::vector<std::string>;

// The places among `names` of those that --cell-types lists, or else of all, less --drop-columns. That may also name
// a column of the `header` that is no type.
std::vector<std::size_t> chosen_types(const Names& names, const CompositionChoices& choices, const std::string& file,
                                      const Names& header = {}) {
  const NameIndex index(names);
  const auto place_of = [&](const std::string& name) {
    if (const auto place = index.find(name)) return *place;
    throw Error("{}: there is no column {}. Choose among {}.", file, in_quotes(name), listed(names, 30));
  };
  std::vector<std::size_t> places;
  std::ranges::transform(choices.cell_types, std::back_inserter(places), place_of);
  for (std::size_t place = 0; place < names.size() && choices.cell_types.empty(); ++place) places.push_back(place);
  for (const std::string& name : choices.drop_columns) {
    if (index.find(name) || !find_name(header, name)) std::erase(places, place_of(name));
  }
  return places;
}

void require_types(const Names& names, const std::vector<std::size_t>& places, const std::string& file) {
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
}

// Counts can be 999, so only negative codes and those among fractions are missing values.
void read_shares(const Table& table, const Column& column, std::span<double> values) {
  for (std::size_t row = 0; row < table.n_rows(); ++row) {
    const auto value = table.numbers.parse(column.cells[row]);
    values[row] = value ? *value : gives_no_answer(column.cells[row]) ? std::nan("") : table.number(column, row);
  }
  const bool has_fractions = std::ranges::any_of(values, [](double value) { return value > std::floor(value); });
  for (const double code : table.literal ? std::vector<double>() : missing_codes_among(values).certain) {
    if (code < 0 || has_fractions) std::ranges::replace(values, code, std::nan(""));
  }
}

std::vector<std::size_t> abundance_columns(const TypeTable& table, const CompositionChoices& choices, Log& log) {
  std::vector<std::size_t> places = chosen_types(table.names(), choices, table.file, table.header);
  if (!choices.cell_types.empty()) return places;
  std::vector<std::uint8_t> holds_numbers(table.columns.size());
  parallel_for(std::ssize(table.columns), [&](std::ptrdiff_t c) {
    const Column& column = table.columns[c];
    holds_numbers[c] = !names_a_fit_statistic(column.name) && Table::is_numeric(column) &&
                       !std::ranges::all_of(column.cells, is_missing);
  });
  Names kept(table.columns.size());
  Names passed_over;
  for (const std::size_t c : places)
    (holds_numbers[c] != 0 ? kept[c] : passed_over.emplace_back()) = table.columns[c].name;
  if (!passed_over.empty()) log.note("{}: not cell types: {}", table.file, listed(passed_over));
  if (!choices.literal) leave_out_by_name(kept, table.file, log);
  std::erase_if(places, [&](std::size_t c) { return kept[c].empty(); });
  return places;
}

CompositionFile with_columns(const TypeTable& table, const std::vector<std::size_t>& places) {
  require_types(table.names(), places, table.file);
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

// Solvers leave traces of either sign in place of 0. The negative ones show how large the others may be.
void clear_traces(CompositionFile& composition, bool literal) {
  constexpr double kLargestNegativeTrace = 1e-9;
  double largest_seen = 0;
  for (double& value : composition.values) {
    if (value < 0 && value >= -kLargestNegativeTrace) largest_seen = std::max(largest_seen, -std::exchange(value, 0));
  }
  if (literal) return;
  const std::vector<double> sums = composition.row_sums();
  for (std::size_t type = 0; type < composition.cell_types.size(); ++type) {
    for (std::size_t row = 0; double& value : composition.of_type(type)) {
      const double largest = std::max(2 * largest_seen, kLargestTrace * sums[row++]);
      if (value > 0 && value < largest) value = 0;
    }
  }
}

void refuse_negatives(CompositionFile& composition, const Table& table) {
  const auto negative = std::ranges::find_if(composition.values, [](double value) { return value < 0; });
  if (negative == composition.values.end()) return;
  const std::size_t place = negative - composition.values.begin();
  throw Error(
      "{}: {} is negative, so it is no share of cells. Write 0, or NA if it is missing, or leave the column out with "
      "--drop-columns.",
      table.place(table.column(composition.cell_types[place / table.n_rows()]), place % table.n_rows()), *negative);
}

// Whole numbers whose rows do not sum to about 100.
bool holds_counts(const CompositionFile& composition) {
  return std::ranges::all_of(composition.values, is_whole) &&
         std::ranges::any_of(composition.row_sums(),
                             [](double sum) { return sum > 0 && std::abs(sum / 100 - 1) > 0.055; });
}

void refuse_distance_matrix(const CompositionFile& composition) {
  const std::size_t n = composition.ids.size();
  if (composition.cell_types.size() != n || n < 3) return;
  const std::vector<double>& values = composition.values;
  for (std::size_t i = 0; i < n; ++i) {
    if (values[i * n + i] != 0 || std::abs(values[i] - values[i * n]) > 1e-3 * values[i]) return;
  }
  throw Error("{}: this is a distance matrix, being symmetric with a zero diagonal. Give it with --distance.",
              composition.file);
}

CompositionFile from_table(TypeTable table, const CompositionChoices& choices, Log& log) {
  const bool listed_types = !choices.cell_types.empty();
  table.literal = choices.literal;
  CompositionFile composition = with_columns(table, abundance_columns(table, choices, log));
  refuse_distance_matrix(composition);
  if (!choices.literal) put_gates_on_one_scale(composition, table, listed_types, log);
  clear_traces(composition, choices.literal);
  if (!listed_types) keep_one_rank(composition, choices, log);
  if (!listed_types && !choices.literal) leave_out_by_numbers(composition, log);
  refuse_negatives(composition, table);
  return composition;
}

CompositionFile with_chosen_types(CompositionFile composition, const CompositionChoices& choices, Log& log) {
  const std::vector<std::size_t> places = chosen_types(composition.cell_types, choices, composition.file);
  require_types(composition.cell_types, places, composition.file);
  Names kept(composition.cell_types.size());
  for (const std::size_t type : places) kept[type] = composition.cell_types[type];
  composition.regroup(kept);
  clear_traces(composition, choices.literal);
  if (choices.cell_types.empty()) keep_one_rank(composition, choices, log);
  return composition;
}

// A biobank's table has a row of missing values for each person without a blood count.
void drop_empty_samples(CompositionFile& composition, Log& log) {
  const std::size_t n = composition.ids.size();
  std::vector<std::uint8_t> has_value(n);
  for (std::size_t type = 0; type < composition.cell_types.size(); ++type) {
    for (std::size_t row = 0; const double value : composition.of_type(type))
      has_value[row++] |= static_cast<std::uint8_t>(!std::isnan(value));
  }
  const std::size_t n_empty = std::ranges::count(has_value, 0);
  if (n_empty == 0) return;
  if (n_empty == n) throw Error("{}: every value is missing. Check that this is the right file.", composition.file);
  keep_marked(composition.values, has_value);
  keep_marked(composition.ids, has_value);
  log.note("{}: {} samples dropped, as all their values are missing", composition.file, n_empty);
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

std::vector<double> CompositionFile::row_sums() const {
  std::vector<double> sums(ids.size());
  for (auto column = values.begin(); column != values.end(); column += std::ssize(ids))
    std::transform(sums.begin(), sums.end(), column, sums.begin(), std::plus());
  return sums;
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
                                   choices, log);
  if (!choices.literal) drop_empty_samples(composition, log);
  composition.counts = of_cells || holds_counts(composition);
  if (!choices.rank.empty()) sum_to_rank(composition, choices.rank);
  return composition;
}

}  // namespace composcan::io
