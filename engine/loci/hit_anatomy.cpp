#include "engine/loci/hit_anatomy.h"

#include <algorithm>

namespace composcan::engine {
namespace {

// A variant's tests, each with its log p.
using TestedColumns = std::vector<std::pair<double, const ResultColumn*>>;

// Of the columns that are wanted, the one with the smallest p. Null if there is none.
const ResultColumn* best_of(const TestedColumns& tested, const std::function<bool(const ResultColumn&)>& wanted) {
  std::pair<double, const ResultColumn*> best{1, nullptr};
  for (const auto& own : tested) {
    if (own.first < best.first && wanted(*own.second)) best = own;
  }
  return best.second;
}

// The better of the tests of both kinds tells a change in spread from a shift.
std::optional<bool> is_spread(const TestedColumns& tested) {
  const ResultColumn* shift = best_of(tested, [](const ResultColumn& c) { return c.finds == Finds::shift; });
  const ResultColumn* spread = best_of(tested, [](const ResultColumn& c) { return c.finds == Finds::spread; });
  if (shift == nullptr || spread == nullptr) return std::nullopt;
  return best_of(tested, [&](const ResultColumn& c) { return &c == shift || &c == spread; }) == spread;
}

void name_moving_types(Hit& hit, const Composition& composition, const Vector& t) {
  constexpr double kClearT = 3;
  constexpr std::size_t kMostNamed = 3;
  const std::vector<Index> order = sorted_by_key(index_range(t.size()), -t.cwiseAbs());
  for (const Index type : order) {
    std::vector<std::string>& named = t[type] > 0 ? hit.types_up : hit.types_down;
    if (named.size() < kMostNamed && (type == order[0] || std::abs(t[type]) >= kClearT))
      named.push_back(composition.cell_types[type]);
  }
}

}  // namespace

HitAnatomy::HitAnatomy(const stats::TestSuite& tests, const io::Results& results, std::string column,
                       const ScanCohort& cohort)
    : model_(tests.model()), results_(results), column_(std::move(column)), cohort_(cohort) {
  if (cohort.composition) t_of_types_ = model_.t_statistics(cohort.composition->proportions);
}

std::optional<bool> HitAnatomy::spread_by_further_tests(const stats::HeldDosages& dosages) const {
  std::call_once(has_further_tests_, [this] {
    stats::TestPlan plan{stats::test_kinds()};
    std::erase_if(plan.kinds, [this](const stats::TestKind* kind) {
      return kind->use != stats::TestKind::Use::by_default || kind->finds == Finds::unspecified ||
             !kind->has_input(cohort_.phenotypes);
    });
    further_tests_.emplace(model_.traits(), plan, model_.covariance());
  });
  const Matrix values = stats::test_variants(*further_tests_, {&dosages, 1});
  TestedColumns tested;
  for (const stats::TestSuite::Column& column : further_tests_->columns()) {
    if (column.kind == ColumnKind::p_value) tested.emplace_back(values.data()[column.slot], &column);
  }
  return is_spread(tested);
}

void HitAnatomy::describe(Hit& hit, const stats::HeldDosages& dosages) const {
  if (t_of_types_) name_moving_types(hit, *cohort_.composition, t_of_types_(dosages.centred()));
  TestedColumns tested;
  for (std::size_t c = 0; c < results_.columns().size(); ++c) {
    const ResultColumn& column = results_.columns()[c];
    if (column.kind == ColumnKind::p_value && !column.test.empty())
      tested.emplace_back(hit.variant.row.log_p(c), &column);
  }
  const ResultColumn* test =
      best_of(tested, [&](const ResultColumn& c) { return column_ == "p_value" ? c.weight > 0 : c.name == column_; });
  if (test == nullptr) return;
  hit.test = test->name;
  hit.spread = is_spread(tested);
  if (!hit.spread && !cohort_.phenotypes.distances.sources().empty()) hit.spread = spread_by_further_tests(dosages);
}

}  // namespace composcan::engine
