#include "engine/composition/composition.h"

#include <algorithm>
#include <map>

#include "io/tables/record_reader.h"
#include "io/text.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

constexpr double kPseudoProportion = 1e-4;
constexpr double kPseudoCount = 1;

using Records = std::vector<std::vector<std::string>>;

std::vector<std::string> first_fields(const Records& records) {
  std::vector<std::string> fields;
  for (const auto& record : records) fields.push_back(record[0]);
  return fields;
}

}  // namespace

const Matrix& Composition::positive() const {
  if (without_zeros.minCoeff() <= 0)
    throw Error("{}: it has zeros, which have no logarithm. Give a --pseudocount above 0.", file);
  return needs_pseudocount ? without_zeros : proportions;
}

Composition Composition::without_type(Index type) const {
  std::vector<Index> others = index_range(std::ssize(cell_types));
  others.erase(others.begin() + type);
  Composition rest = *this;
  rest.without_zeros = select_columns(without_zeros, others);
  rest.cell_types.erase(rest.cell_types.begin() + type);
  const Matrix kept = select_columns(proportions, others);
  rest.proportions = divided_rows(kept, row_totals(kept).cwiseMax(1e-300));
  return rest;
}

void Composition::add_to(io::Digest& digest) const {
  for (const std::string& type : cell_types) digest.add(type);
  digest.add_matrix(proportions);
  digest.add_matrix(without_zeros);
  digest.add(needs_pseudocount ? "" : "as they are");
  if (tree) digest.add(io::newick_text(tree->nodes()));
}

CompositionInput::CompositionInput(const CompositionOptions& options, const CountSamples& count_samples, Log& log,
                                   const IdMap& id_map)
    : options_(options) {
  if (!options.tree.empty()) tree_ = std::make_shared<CellTree>(options.tree, options.table.literal);
  const Records cell_map = options.cell_map.empty() ? Records{} : io::read_records(options.cell_map);
  std::vector<std::string> named_types = first_fields(cell_map);
  named_types.insert(named_types.end(), options.table.cell_types.begin(), options.table.cell_types.end());
  const io::NameIndex named(named_types);
  const auto count_cell_types = [&](const std::vector<std::string>& names) -> std::size_t {
    return std::ranges::count_if(
        names, [&](const std::string& name) { return named.find(name) || (tree_ && tree_->find(name)); });
  };
  table_ = io::read_composition_file(options.path, options.table, {count_samples, count_cell_types}, log);
  if (!options.cell_map.empty()) collapse(cell_map);
  if (options.pool) {
    const std::size_t n_samples = table_.ids.size();
    pool(id_map);
    log.note("{}: {} samples pooled into {} donors", table_.file, n_samples, table_.ids.size());
  }
  if (options.min_cells > 0 && !table_.counts)
    throw Error("{}: it holds shares, not counts. Leave out --min-cells.", table_.file);
  log.note("{}: {} of {} cell types", table_.file, table_.counts ? "counts" : "proportions", table_.cell_types.size());
}

Eigen::Map<const Matrix> CompositionInput::values() const {
  return {table_.values.data(), std::ssize(table_.ids), std::ssize(table_.cell_types)};
}

// Columns that the map does not list keep their names; those that it sends to NA are dropped.
void CompositionInput::collapse(const Records& cell_map) {
  const io::NameIndex listed(first_fields(cell_map));
  const std::string example = table_.cell_types[0];
  std::vector<std::string> groups = table_.cell_types;
  bool any_listed = false;
  for (std::string& group : groups) {
    const auto line = listed.find(group);
    if (!line) continue;
    any_listed = true;
    group = cell_map[*line].size() > 1 && !io::is_missing(cell_map[*line][1]) ? cell_map[*line][1] : "";
  }
  table_.regroup(groups);
  if (!any_listed || table_.cell_types.size() < 2) {
    throw Error(
        "{}: it {}. Give two columns, separated by tabs or commas: a cell type of {}, such as {}, and its group.",
        options_.cell_map.string(), any_listed ? "leaves fewer than two cell types" : "names none of the cell types",
        table_.file, io::in_quotes(example));
  }
}

// Counts are added. Shares are scaled to sum to 1 first, so that their sum gives their mean.
void CompositionInput::pool(const IdMap& id_map) {
  const std::vector<io::SampleId> donors = id_map.translated(table_.ids);
  std::map<io::SampleId, Index> place_of;
  std::vector<io::SampleId> first_samples;
  std::vector<Index> places;
  for (std::size_t row = 0; row < donors.size(); ++row) {
    const auto [entry, is_new] = place_of.emplace(donors[row], place_of.size());
    places.push_back(entry->second);
    if (!is_new) continue;
    first_samples.push_back(table_.ids[row]);
    donors_.push_back(donors[row]);
  }
  const Vector totals = row_totals(values());
  Matrix sums = Matrix::Zero(std::ssize(donors_), values().cols());
  for (Index row = 0; row < totals.size(); ++row)
    sums.row(places[row]) += values().row(row) / (table_.counts || totals[row] == 0 ? 1 : totals[row]);
  table_.ids = std::move(first_samples);
  table_.values.assign(sums.data(), sums.data() + sums.size());
}

// A table of cells has no column for a type that nobody has, so the types of those who are not analysed go too.
std::vector<Index> CompositionInput::prevalent_types(const Rows& rows, Log& log) const {
  const double fewest = std::max(options_.min_prevalence.value_or(0) * static_cast<double>(rows.size()) - 1e-9,
                                 options_.table.type_column.empty() ? 0.0 : 1.0);
  const Eigen::Map<const Matrix> all = values();
  std::vector<Index> types = indices_where(all.cols(), [&](Index type) {
    const auto is_present = [&](std::size_t row) { return all(static_cast<Index>(row), type) != 0; };
    return static_cast<double>(std::ranges::count_if(rows, is_present)) >= fewest;
  });
  if (types.size() < 2) {
    throw Error(
        "{}: fewer than two types are in {:.0f} or more of the {} analysed samples. Check the table and "
        "--min-prevalence.",
        table_.file, std::ceil(fewest), rows.size());
  }
  if (types.size() < table_.cell_types.size())
    log.note("{}: {} types are in at least {:.0f} of the analysed samples, and are kept", table_.file, types.size(),
             std::ceil(fewest));
  return types;
}

void CompositionInput::drop_thin_samples(SampleJoin& join, std::size_t table) const {
  std::vector<bool> thin;
  for (const double cells : row_totals(values())) thin.push_back(cells < options_.min_cells);
  join.drop(table, thin, fmt::format("fewer than {} cells", options_.min_cells));
}

Composition CompositionInput::of_rows(const Rows& rows, Log& log) const {
  constexpr std::size_t kCopies = 4;  // the two below, and a metric's or a test's own two
  const std::vector<Index> types = prevalent_types(rows, log);
  require_memory(static_cast<double>(kCopies * sizeof(double) * rows.size() * types.size()),
                 fmt::format("{}, with {} types (see --min-prevalence and --rank)", table_.file, types.size()));
  Composition composition{
      .file = table_.file, .proportions = select_block(values(), {rows.begin(), rows.end()}, types), .tree = tree_};
  for (const Index type : types) composition.cell_types.push_back(table_.cell_types[type]);
  if (tree_) static_cast<void>(tree_->nodes_of(composition.cell_types, table_.file));
  Matrix& p = composition.proportions;
  for (Index i = 0; i < p.rows(); ++i) {
    const io::SampleId& id = composition.ids.emplace_back((options_.pool ? donors_ : table_.ids)[rows[i]]);
    if (p.row(i).sum() > 0 && std::isfinite(p.row(i).sum())) continue;
    Index missing = 0;
    while (missing < p.cols() && !std::isnan(p(i, missing))) ++missing;
    if (missing == p.cols()) {
      throw Error(
          "{}, sample {}: every cell type that is analysed is 0. Keep more types, or leave the sample out with "
          "--remove.",
          table_.file, io::in_quotes(id.label()));
    }
    throw Error(
        "{}, sample {}: {} is missing, and {} samples in all lack some of their values. Write 0 if that is meant. "
        "Otherwise empty their rows, or leave the column out with --drop-columns.",
        table_.file, io::in_quotes(id.label()), io::in_quotes(composition.cell_types[missing]),
        row_totals(p).array().isNaN().count());
  }
  if (table_.counts) {
    composition.without_zeros = p;
    std::replace_if(
        composition.without_zeros.data(), composition.without_zeros.data() + p.size(),
        [](double count) { return !(count > 0); }, options_.pseudocount.value_or(kPseudoCount));
  }
  const Vector totals = row_totals(p);
  p = divided_rows(std::move(p), totals);
  if (!table_.counts) composition.without_zeros = p.array() + options_.pseudocount.value_or(kPseudoProportion);
  // A pseudocount moves every proportion, so only the analysed samples decide on it. Counts above 0 stay as they are.
  const bool has_zeros = table_.counts ? std::ranges::count(table_.values, 0.0) > 0 : p.minCoeff() < io::kLargestTrace;
  composition.needs_pseudocount = options_.pseudocount || has_zeros;
  return composition;
}

Index reference_type(const Composition& composition, const std::string& name) {
  const Matrix& p = composition.proportions;
  if (!name.empty()) {
    if (const auto type = io::find_name(composition.cell_types, name)) return static_cast<Index>(*type);
    throw Error("{}: there is no cell type {}. Choose among {}.", composition.file, io::in_quotes(name),
                io::listed(composition.cell_types, 40));
  }
  std::vector<double> merits;
  for (Index type = 0; type < p.cols(); ++type)
    merits.push_back(static_cast<double>((p.col(type).array() > 0).count()) + p.col(type).mean() / 2);
  return std::ranges::max_element(merits) - merits.begin();
}

Matrix all_log_ratios(const Composition& composition, Index reference) {
  static_cast<void>(composition.positive());  // refuses zeros
  const Matrix logs = composition.without_zeros.array().log();
  return minus_column(logs, logs.col(reference));
}

NamedColumns log_ratios(const Composition& composition, const std::string& reference_name, Log& log) {
  const Matrix& p = composition.proportions;
  const Index reference = reference_type(composition, reference_name);
  NamedColumns ratios;
  std::vector<Index> tested;
  std::vector<std::string> rare;
  for (Index type = 0; type < p.cols(); ++type) {
    if (type == reference) continue;
    if (5 * (p.col(type).array() > 0).count() < p.rows()) {
      rare.push_back(composition.cell_types[type]);
      continue;
    }
    tested.push_back(type);
    ratios.names.push_back(composition.cell_types[type]);
  }
  if (tested.empty())
    throw Error("{}: no cell type but the reference is in a fifth of the samples. Collapse them with --cell-map.",
                composition.file);
  ratios.values = select_columns(all_log_ratios(composition, reference), tested);
  log.note("log-ratios of {} cell types to {}", tested.size(), io::in_quotes(composition.cell_types[reference]));
  if (!rare.empty()) log.note("not tested, being in under a fifth of the samples: {}", io::listed(rare, 40));
  return ratios;
}

}  // namespace composcan::engine
