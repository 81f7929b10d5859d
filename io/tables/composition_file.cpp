#include "io/tables/composition_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <unordered_set>

#include "io/tables/composition_layout.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

// MetaPhlAn lists every rank, as in k__Bacteria and k__Bacteria|p__Firmicutes, which would count each organism again.
// A clade may lack its descendants, which merged tables list under another lineage, so the rank decides. MetaPhlAn 2
// ends a lineage early with a name such as s__Bacteroides_unclassified.
void keep_lowest_rank(std::vector<const Column*>& columns, const std::string& file, Log& log) {
  std::unordered_set<std::string_view> ancestors;
  const auto depth = [](const Column* column) { return std::ranges::count(column->name, '|'); };
  for (const Column* column : columns) {
    if (depth(column) > 0) ancestors.insert(std::string_view(column->name).substr(0, column->name.rfind('|')));
  }
  const auto is_ancestor = [&](const Column* column) { return ancestors.contains(column->name); };
  if (std::ranges::none_of(columns, is_ancestor)) return;
  const auto lowest = depth(std::ranges::max(columns, {}, depth));
  const auto count = std::erase_if(columns, [&](const Column* column) {
    return is_ancestor(column) || (depth(column) < lowest && !column->name.ends_with("_unclassified"));
  });
  log.note("{}: {} clades above the lowest rank are left out", file, count);
}

std::vector<const Column*> cell_type_columns(const Table& table, const CompositionChoices& choices, Log& log) {
  std::vector<const Column*> columns;
  std::vector<std::string> passed_over;
  for (const std::string& name : choices.cell_types) columns.push_back(&table.column(name));
  for (const Column& column : choices.cell_types.empty() ? std::span(table.columns) : std::span<const Column>()) {
    if (names_a_summary(column.name) || !Table::is_numeric(column) || std::ranges::all_of(column.cells, is_missing)) {
      passed_over.push_back(column.name);
    } else {
      columns.push_back(&column);
    }
  }
  for (const std::string& name : choices.drop_columns) std::erase(columns, &table.column(name));
  if (choices.cell_types.empty()) keep_lowest_rank(columns, table.file, log);
  if (!passed_over.empty()) log.note("{}: not cell types: {}", table.file, listed(passed_over));
  if (columns.size() < 2) {
    throw Error(
        "{}: fewer than two columns hold cell types' numbers. Check its separator and header; the columns are {}.",
        table.file, listed(table.names()));
  }
  return columns;
}

bool is_whole(double value) { return value == std::round(value) || std::isnan(value); }

class Checks {
 public:
  explicit Checks(const CompositionFile& composition) : c_(composition), n_(composition.ids.size()), sums_(n_) {
    for (std::size_t i = 0; i < c_.values.size(); ++i) sums_[i % n_] += c_.values[i];
  }

  void refuse_distance_matrix() const {
    if (c_.cell_types.size() != n_ || n_ < 3) return;
    for (std::size_t i = 0; i < n_; ++i) {
      if (at(i, i) != 0 || std::abs(at(i, 0) - at(0, i)) > 1e-3 * at(i, 0)) return;
    }
    throw Error("{}: this is a distance matrix, being symmetric with a zero diagonal. Give it with --distance.",
                c_.file);
  }

  // Suspects are each column alone, and all that lie before and after a run of columns.
  void refuse_extra_columns() const {
    constexpr std::size_t kMostAtOneEnd = 30;
    const std::size_t q = c_.cell_types.size();
    for (std::size_t type = 0; type < q && q > 2; ++type) {
      refuse_if_rest_is_closed({type});
      if (worst([&](std::size_t i) { return 2 * at(i, type) / sums_[i]; }) < 1e-3)
        refuse({type}, "it is the sum of the others");
    }
    for (std::size_t before = 0; before <= kMostAtOneEnd; ++before) {
      for (std::size_t after = 0; after <= kMostAtOneEnd && before + after + 2 <= q; ++after) {
        std::vector<std::size_t> suspects(before + after);
        for (std::size_t k = 0; k < suspects.size(); ++k) suspects[k] = k < before ? k : q - suspects.size() + k;
        if (suspects.size() > 1) refuse_if_rest_is_closed(suspects);
      }
    }
  }

  // Counts have no fixed sum, so what else stands among them shows by its name or by its fractions.
  void refuse_metadata() const {
    constexpr std::array<std::string_view, 7> kMetadata{"age", "sex", "gender", "batch", "bmi", "purity", "pc1"};
    std::vector<std::size_t> named;
    std::vector<std::size_t> fractional;
    std::size_t n_counts = 0;
    for (std::size_t type = 0; type < c_.cell_types.size(); ++type) {
      if (std::ranges::count(kMetadata, loose_name(c_.cell_types[type])) > 0) named.push_back(type);
      const auto column = std::span(c_.values).subspan(type * n_, n_);
      if (!std::ranges::all_of(column, is_whole)) {
        fractional.push_back(type);
      } else if (std::ranges::any_of(column, [](double value) { return value > 1; })) {
        ++n_counts;
      }
    }
    if (worst([&](std::size_t i) { return sums_[i] / (sums_[i] < 10 ? 1 : 100); }) < 0.02) return;
    if (!named.empty()) refuse(named, "by its name, this describes the samples");
    if (!fractional.empty() && n_counts >= 3 * fractional.size())
      refuse(fractional, "it has fractions, among columns of counts");
  }

  [[nodiscard]] bool holds_counts() const {
    return std::ranges::all_of(c_.values, is_whole) && worst([&](std::size_t i) { return sums_[i] / 100; }) > 0.055;
  }

 private:
  [[nodiscard]] double at(std::size_t sample, std::size_t type) const { return c_.values[type * n_ + sample]; }

  void refuse_if_rest_is_closed(const std::vector<std::size_t>& suspects) const {
    constexpr double kRounding = 0.02;
    for (const double total : {1.0, 100.0}) {
      const double with = worst([&](std::size_t i) { return sums_[i] / total; });
      if (with < 1e-3) return;
      const auto rest = [&](std::size_t i) {
        double sum = sums_[i];
        for (const std::size_t type : suspects) sum -= at(i, type);
        return sum / total;
      };
      if (worst(rest) < std::min(kRounding, with / 10))
        refuse(suspects, fmt::format("without {} the rows sum to {}", suspects.size() > 1 ? "them" : "it", total));
    }
  }

  [[noreturn]] void refuse(const std::vector<std::size_t>& suspects, const std::string& cause) const {
    std::vector<std::string> names;
    for (const std::size_t type : suspects) names.push_back(c_.cell_types[type]);
    throw Error(
        "{}, column {}: {}. Leave out what is no cell type with --drop-columns, or list the cell types with "
        "--cell-types.",
        c_.file, listed(names), cause);
  }

  // The furthest that the ratio is from 1, among the samples that have values.
  template <class Ratio>
  [[nodiscard]] double worst(Ratio ratio) const {
    double furthest = -1;
    for (std::size_t i = 0; i < n_; ++i) {
      if (sums_[i] > 0) furthest = std::max(furthest, std::abs(ratio(i) - 1));
    }
    return std::abs(furthest);
  }

  const CompositionFile& c_;
  std::size_t n_;
  std::vector<double> sums_;
};

}  // namespace

CompositionFile read_composition_file(const std::filesystem::path& path, const CompositionChoices& choices, Log& log) {
  const SampleTable table = with_samples_in_rows(read_table(path), choices, log);
  CompositionFile composition{.file = table.file, .ids = table.ids};
  for (const Column* column : cell_type_columns(table, choices, log)) {
    if (std::ranges::count(composition.cell_types, column->name) > 0) {
      throw Error("{}: the cell type {} is there twice. Keep one, or rename it.", table.file, in_quotes(column->name));
    }
    composition.cell_types.push_back(column->name);
    for (std::size_t row = 0; row < table.n_rows(); ++row) {
      const double value = table.number(*column, row);
      if (value < -1e-9) {  // deconvolution leaves such traces of rounding
        throw Error(
            "{}: {} is negative, so it is no share of cells. Set it to 0, or leave the column out with --drop-columns.",
            table.place(*column, row), value);
      }
      composition.values.push_back(value < 0 ? 0 : value);
    }
  }
  const Checks checks(composition);
  checks.refuse_distance_matrix();
  if (choices.cell_types.empty()) {
    checks.refuse_extra_columns();
    checks.refuse_metadata();
  }
  composition.counts = checks.holds_counts();
  return composition;
}

}  // namespace composcan::io
