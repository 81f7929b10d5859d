#include "stats/scan/screener.h"

#include <cmath>

namespace composcan::stats {
namespace {

const double kLargestLogChange = std::log(1.25);

}  // namespace

Screener::Screener(const TestSuite& suite) : suite_(suite), batch_(suite.model().space()) {
  for (const TestSuite::PlacedTest& placed : suite.tests()) {
    const bool screened = placed.test->screen_rank() > 0;
    if (screened) {
      screens_.emplace_back(placed.slot, placed.test->screen_runner());
    } else {
      runners_.emplace_back(placed.slot, placed.test->runner());
    }
    const std::vector<TestColumn> columns = placed.test->columns();
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (columns[c].kind != ColumnKind::p_value || placed.kind->bytes_per_pair == 0) continue;
      (screened ? estimated_p_slots_[placed.kind->name] : exact_p_slots_).push_back(placed.slot + c);
    }
  }
}

const std::vector<std::size_t>& Screener::screen(double* values) {
  const std::size_t stride = suite_.n_slots();
  values_ = values;
  at_least_.resize(batch_.size() * stride);
  at_most_.resize(at_least_.size());
  for (const auto& [slot, run] : runners_) run(batch_, {values + slot, stride});
  for (const auto& [slot, estimate] : screens_)
    estimate(batch_, {{values + slot, stride}, {&at_least_[slot], stride}, {&at_most_[slot], stride}});
  in_doubt_.clear();
  for (std::size_t v = 0; v < batch_.size(); ++v) {
    if (!stands(v)) in_doubt_.push_back(v);
  }
  return in_doubt_;
}

bool Screener::stands(std::size_t variant) {
  // The errors are close to normal only as sums over many pairs. (sum r^2)^2 / sum r^4 counts the samples that matter.
  constexpr double kFewestCarriers = 30;
  const std::size_t first = variant * suite_.n_slots();
  double* const estimate = values_ + first;
  suite_.combine(estimate, batch_.collinear(variant));
  if (batch_.collinear(variant)) return true;
  if (std::pow(batch_.residual_squares(variant), 2) < kFewestCarriers * batch_.residual_fourth_powers(variant))
    return false;

  if (std::ranges::any_of(exact_p_slots_, [&](std::size_t slot) { return estimate[slot] < kLogNotableP; }))
    return false;
  const auto p_stands = [&](std::size_t slot) {
    const double least = at_least_[first + slot];
    return least >= kLogNotableP &&
           std::max(estimate[slot] - least, at_most_[first + slot] - estimate[slot]) <= kLargestLogChange;
  };
  return std::ranges::all_of(estimated_p_slots_,
                             [&](const auto& kind) { return std::ranges::all_of(kind.second, p_stands); }) &&
         combined_p_stands(first);
}

// A p near 1 has a large pull on the combination. The errors of two kinds of test are independent, and so add in
// squares; those of one kind on different matrices may move together.
bool Screener::combined_p_stands(std::size_t first) {
  const double log_p = values_[first + TestSuite::kLogP];
  double squares = 0;
  for (const auto& [kind, slots] : estimated_p_slots_) {
    double change = 0;
    for (const std::vector<double>* end : {&at_least_, &at_most_}) {
      trial_.assign(values_ + first, values_ + first + suite_.n_slots());
      for (const std::size_t slot : slots) trial_[slot] = (*end)[first + slot];
      suite_.combine(trial_.data(), false);
      change = std::max(change, std::abs(trial_[TestSuite::kLogP] - log_p));
    }
    squares += change * change;
  }
  return log_p - std::sqrt(squares) >= kLogNotableP && squares <= kLargestLogChange * kLargestLogChange;
}

}  // namespace composcan::stats
