#include "stats/scan/test_suite.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "stats/tails.h"

namespace composcan::stats {
namespace {

bool on_each_distance(const TestKind* kind) { return kind->input == TestKind::Input::each_distance; }

}  // namespace

bool TestPlan::takes_hard_calls() const { return std::ranges::any_of(kinds, &TestKind::takes_hard_calls); }

bool TestPlan::combines(const TestKind& kind) const {
  return kind.use == std::ranges::min(kinds, {}, &TestKind::use)->use;
}

TestSuite::TestSuite(const Traits& traits, const TestPlan& plan, SharedCovariance covariance)
    : model_(traits, std::move(covariance)), takes_hard_calls_(plan.takes_hard_calls()) {
  const DistanceSet& distances = traits.phenotypes().distances;
  for (const TestKind* kind : plan.kinds) {
    for (std::size_t source = 0; source < (on_each_distance(kind) ? distances.sources().size() : 1); ++source) {
      tests_.push_back({kind, source, kind->make({model_, source}), n_slots_});
      n_slots_ += tests_.back().test->columns().size();
    }
  }
  model_.pack_traits();

  columns_ = {{{{"p_value", ColumnKind::p_value}}, kLogP}, {{{"neg_log_10_p_value"}}, kNegLog10P}};
  // Neighbours in the list of all tests that run on each distance have their columns distance by distance.
  for (std::span rest(test_kinds()); !rest.empty();) {
    const std::size_t n_neighbours = std::ranges::find_if_not(rest, on_each_distance) - rest.begin();
    if (n_neighbours == 0) add_columns(rest.first(1), 0, "", plan);
    for (std::size_t name = 0; name < distances.names().size(); ++name)
      add_columns(rest.first(n_neighbours), distances.source_of(name), distances.suffix(name), plan);
    rest = rest.subspan(std::max<std::size_t>(n_neighbours, 1));
  }
  weigh_parts();
  std::erase_if(columns_, [](const Column& column) { return column.name.empty(); });
}

void TestSuite::add_columns(std::span<const TestKind* const> kinds, std::size_t source, const std::string& suffix,
                            const TestPlan& plan) {
  for (const PlacedTest& placed : tests_) {
    if (placed.source != source || std::ranges::count(kinds, placed.kind) == 0) continue;
    std::size_t slot = placed.slot;
    for (TestColumn& column : placed.test->columns()) {
      column.name += suffix;
      if (!column.trait.empty()) column.trait += suffix;
      column.test = placed.kind->name;
      column.weight = column.is_main_p && plan.combines(*placed.kind) ? placed.kind->weight : 0;
      column.pooling = placed.kind->pooling;
      if (column.finds == Finds::unspecified) column.finds = placed.kind->finds;
      columns_.push_back({std::move(column), slot++, &placed});
    }
  }
}

// A test's distinct p-values share its weight.
void TestSuite::weigh_parts() {
  std::map<const TestKind*, double> counts;
  std::map<std::size_t, const TestKind*> kind_of_slot;
  for (const Column& column : columns_) {
    if (column.weight > 0 && kind_of_slot.emplace(column.slot, column.owner->kind).second) ++counts[column.owner->kind];
  }
  for (const auto& [slot, kind] : kind_of_slot) parts_.push_back({slot, kind->weight / counts[kind]});
}

void TestSuite::combine(double* values, bool collinear) const {
  CauchyCombination combination;
  for (const Part part : parts_) {
    if (!collinear && !std::isnan(values[part.slot])) combination.add(values[part.slot], part.weight);
  }
  values[kLogP] = combination.log_p();
  values[kNegLog10P] = -values[kLogP] / std::numbers::ln10;
}

}  // namespace composcan::stats
