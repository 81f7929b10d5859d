#include "io/compositions/gates.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::string_view kEvents = "#";  // what a count is relative to

std::string_view parent_of(std::string_view path) {
  return path.substr(0, path.rfind('/') == std::string_view::npos ? 0 : path.rfind('/'));
}
std::string_view last_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

struct Gate {
  std::string_view path;
  std::string_view base;  // the path of the population that it is a share of; empty for all events
  int preference = 0;     // the less of the path is left to multiply, the lower
};

std::optional<Gate> parse_gate(std::string_view column) {
  const std::size_t bar = column.rfind(column.find('|') == std::string_view::npos ? ',' : '|');  // FlowJo 9 has a comma
  if (bar == std::string_view::npos) return std::nullopt;
  const std::string_view path = trimmed(column.substr(0, bar));
  std::string_view statistic = trimmed(column.substr(bar + 1));
  if (lower_case(statistic) == "count") return Gate{path, kEvents, 0};
  constexpr std::string_view kFrequency = "freq. of ";
  if (!lower_case(statistic).starts_with(kFrequency)) return std::nullopt;
  const std::string_view name =
      trimmed(statistic.substr(kFrequency.size(), statistic.rfind("(%)") - kFrequency.size()));
  if (lower_case(name) == "total") return Gate{path, "", 1};
  if (lower_case(name) == "parent") return Gate{path, parent_of(path), 4};
  if (lower_case(name) == "grandparent") return Gate{path, parent_of(parent_of(path)), 3};
  std::string_view base = parent_of(path);
  while (!base.empty() && last_of(base) != name) base = parent_of(base);
  return Gate{path, base.empty() ? name : base, 2};
}

// By path, the place of the best column.
std::map<std::string_view, std::size_t> best_columns(const std::vector<std::string>& names) {
  std::map<std::string_view, std::size_t> best;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto gate = parse_gate(names[k]);
    if (!gate) continue;
    std::size_t& place = best.try_emplace(gate->path, k).first->second;
    if (gate->preference < parse_gate(names[place])->preference) place = k;
  }
  return best;
}

class Gating {
 public:
  explicit Gating(const Table& table) : table_(table), names_(table.names()), best_(best_columns(names_)) {
    for (const Column& column : table.columns) {
      const auto gate = parse_gate(column.name);
      if (gate && gate->base != kEvents &&
          std::ranges::any_of(column.cells, [&](std::string_view cell) { return table.numbers.parse(cell) > 1; }))
        whole_ = 100;
    }
  }

  // Multiplies a gate's values by those of its base, and so on while the table has them. Returns the last base.
  std::string_view widen(Gate gate, std::span<double> values) const {
    std::set<std::string_view> seen{gate.path};
    while (best_.contains(gate.base) && seen.insert(gate.base).second) {
      const std::size_t k = best_.at(gate.base);
      for (std::size_t row = 0; row < values.size(); ++row) {
        const double factor = table_.number(table_.columns[k], row) / whole_;
        values[row] = factor == 0 ? 0 : values[row] * factor;  // an empty gate's subsets have no frequency
      }
      gate = *parse_gate(names_[k]);
    }
    return gate.base;
  }

  // The values of a population on the scale of `base`, if the table gives them.
  [[nodiscard]] std::vector<double> sizes_of(std::string_view path, std::string_view base) const {
    std::vector<double> values(table_.n_rows(), whole_);
    return widen({kEvents, path}, values) == base ? values : std::vector<double>();
  }

 private:
  const Table& table_;
  std::vector<std::string> names_;
  std::map<std::string_view, std::size_t> best_;
  double whole_ = 1;
};

}  // namespace

bool names_a_gate(std::string_view column) { return parse_gate(column).has_value(); }

std::string_view last_gate(std::string_view column) { return last_of(parse_gate(column).value().path); }

std::vector<std::size_t> unused_gate_columns(const std::vector<std::string>& names) {
  std::map<std::string_view, std::size_t> leaves = best_columns(names);
  if (leaves.empty()) return {};
  for (const std::string& name : names) {
    const auto gate = parse_gate(name);
    for (std::string_view path = gate ? gate->path : ""; !path.empty();) leaves.erase(path = parent_of(path));
  }
  std::vector<std::size_t> unused;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto gate = parse_gate(names[k]);
    const bool is_leaf = gate && leaves.contains(gate->path) && leaves.at(gate->path) == k;
    if (!is_leaf && names[k].find('|') != std::string::npos) unused.push_back(k);
  }
  return unused;
}

void put_gates_on_one_scale(CompositionFile& composition, const Table& table, bool were_listed, Log& log) {
  const std::vector<std::string>& names = composition.cell_types;
  if (!std::ranges::all_of(names, names_a_gate)) return;
  const Gating gating(table);
  std::map<std::string_view, std::vector<double>> sums_below;  // of the chosen gates, for each population above them
  std::vector<double> widened = composition.values;
  std::string_view common_base;
  bool have_one_base = true;
  const std::size_t n = composition.ids.size();
  for (std::size_t type = 0; type < names.size(); ++type) {
    const Gate gate = *parse_gate(names[type]);
    const std::span<double> values = std::span(widened).subspan(type * n, n);
    const std::string_view base = gating.widen(gate, values);
    have_one_base &= gate.base == parse_gate(names[0])->base;
    if (type == 0) common_base = base;
    if (base != common_base) {
      throw Error(
          "{}, column {}: they are shares of different gates, and the gates between them have no columns. Export "
          "counts, or list the subsets of one gate with --cell-types.",
          composition.file, listed({names[0], names[type]}));
    }
    std::set<std::string_view> above{gate.base};
    for (std::string_view path = gate.path; !path.empty();) above.insert(path = parent_of(path));
    above.erase(kEvents);
    for (const std::string_view path : above) {
      std::vector<double>& sums = sums_below.try_emplace(path, n).first->second;
      std::ranges::transform(sums, values, sums.begin(), std::plus());
    }
  }
  for (const auto& [path, sums] : sums_below) {
    const std::vector<double> sizes = gating.sizes_of(path, common_base);
    std::size_t n_overfull = 0;
    for (std::size_t row = 0; row < sizes.size(); ++row) n_overfull += sums[row] > 1.05 * sizes[row] ? 1 : 0;
    if (were_listed || 10 * n_overfull <= n) continue;
    throw Error(
        "{}: the gates below {} hold more cells than it does, so they overlap. Leave some out with --drop-columns, or "
        "list gates that share no cells with --cell-types.",
        composition.file, path.empty() ? "the top gate" : in_quotes(path));
  }
  if (have_one_base) return;
  composition.values = std::move(widened);
  log.note("{}: the frequencies of nested gates are multiplied along their paths", composition.file);
}

}  // namespace composcan::io
