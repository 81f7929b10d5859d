#include "engine/loci/hit_anatomy.h"

#include <algorithm>
#include <numeric>

#include "io/tables/text_output.h"
#include "stats/centring.h"
#include "stats/locus/hit_anatomy.h"

namespace composcan::engine {
namespace {

using Column = stats::TestSuite::Column;
using Finds = stats::TestKind::Finds;

// Reads a hit's row by the columns of its tests.
class HitRow {
 public:
  HitRow(const Hit& hit, const io::Results& results, const stats::TestSuite& tests) {
    for (const Column& column : tests.columns()) {
      const auto place = std::ranges::find(results.columns(), column.name, &ResultColumn::name);
      if (column.kind != ColumnKind::p_value || column.owner == nullptr || place == results.columns().end()) continue;
      const double log_p = io::parse_log_probability(hit.variant.fields[place - results.columns().begin()]);
      if (!std::isnan(log_p)) p_values_.emplace_back(log_p, &column);
    }
    std::ranges::stable_sort(p_values_, {}, &std::pair<double, const Column*>::first);
  }

  // Of the columns that are wanted, the one with the smallest p. Null if there is none.
  [[nodiscard]] const Column* best(const std::function<bool(const Column&)>& wanted) const {
    const auto found = std::ranges::find_if(p_values_, [&](const auto& p) { return wanted(*p.second); });
    return found == p_values_.end() ? nullptr : found->second;
  }

 private:
  std::vector<std::pair<double, const Column*>> p_values_;
};

void name_moving_types(Hit& hit, const Composition& composition, const Vector& t) {
  constexpr double kClearT = 3;
  constexpr std::size_t kMostNamed = 3;
  std::vector<Index> order(t.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index type) { return -std::abs(t[type]); });
  for (const Index type : order) {
    std::vector<std::string>& named = t[type] > 0 ? hit.types_up : hit.types_down;
    if (named.size() < kMostNamed && (type == order[0] || std::abs(t[type]) >= kClearT))
      named.push_back(composition.cell_types[type]);
  }
}

// Where tests of both kinds ran, the better one tells a change in spread from a shift.
std::optional<bool> spread_by_tests(const HitRow& row) {
  const auto finding = [](std::initializer_list<Finds> kinds) {
    return [kinds](const Column& column) { return std::ranges::count(kinds, column.owner->kind->finds) > 0; };
  };
  if (row.best(finding({Finds::shift})) == nullptr || row.best(finding({Finds::spread})) == nullptr)
    return std::nullopt;
  return row.best(finding({Finds::shift, Finds::spread}))->owner->kind->finds == Finds::spread;
}

}  // namespace

HitAnatomy::HitAnatomy(const stats::TestSuite& tests, const io::Results& results, std::string column,
                       const ScanCohort& cohort)
    : tests_(tests), results_(results), column_(std::move(column)), cohort_(cohort) {
  if (cohort.composition) t_of_types_ = tests.model().t_statistics(cohort.composition->proportions);
}

const Matrix& HitAnatomy::kernel(std::size_t source) const {
  const std::scoped_lock lock(mutex_);
  if (!kernels_.contains(source)) kernels_.emplace(source, tests_.model().traits().kernel(source));
  return kernels_.at(source);
}

void HitAnatomy::describe(Hit& hit, const Vector& centred_dosages) const {
  if (t_of_types_) name_moving_types(hit, *cohort_.composition, t_of_types_(centred_dosages));
  const HitRow row(hit, results_, tests_);
  const Column* test = row.best([&](const Column& c) { return column_ == "p_value" ? c.combined : c.name == column_; });
  if (test == nullptr) return;
  hit.test = test->name;
  hit.spread = spread_by_tests(row);
  if (hit.spread || cohort_.phenotypes.large || cohort_.phenotypes.distances.sources().empty()) return;
  const Matrix& basis = tests_.model().traits().basis();
  hit.spread =
      stats::is_change_in_spread(kernel(test->owner->source), stats::residuals_of(centred_dosages, basis), basis);
}

}  // namespace composcan::engine
