#include "stats/scan/screener.h"

#include <cmath>

namespace composcan::stats {
namespace {

const double kLargestLogChange = std::log(1.25);

}  // namespace

Screener::Screener(const TestSuite& suite)
    : suite_(suite),
      batch_(suite.space, VariantBatch::groups_for(suite.space.n)),
      squares_(VariantBatch::groups_for(suite.space.n) * suite.space.n_padded),
      fourth_powers_(VariantBatch::groups_for(suite.space.n)) {}

const std::vector<std::size_t>& Screener::screen(double* values) {
  suite_.test_unscreened(batch_, values);
  values_ = values;
  at_least_.assign(values, values + batch_.size() * suite_.n_slots);
  at_most_ = at_least_;
  screen_kernels();
  for (std::size_t group = 0; group < batch_.n_groups(); ++group) {
    if (std::ranges::any_of(suite_.distance_tests, [](const auto& placed) { return placed.screen.has_value(); }))
      screen_distances(group);
  }
  in_doubt_.clear();
  for (std::size_t v = 0; v < batch_.size(); ++v) {
    if (!stands(v)) in_doubt_.push_back(v);
  }
  return in_doubt_;
}

template <class Result>
void Screener::record(std::size_t variant, std::size_t slot, Estimate estimate, Result result) {
  for (const auto& [values, shift] :
       {std::pair(values_, 0.0), {at_least_.data(), kMargin}, {at_most_.data(), -kMargin}}) {
    const TestResult shifted = result(estimate.value + shift * estimate.error_sd);
    values[variant * suite_.n_slots + slot] = shifted.statistic;
    values[variant * suite_.n_slots + slot + 1] = shifted.log_p;
  }
}

void Screener::screen_distances(std::size_t group) {
  const std::size_t first = group * kLanes;
  const std::size_t count = std::min(kLanes, batch_.size() - first);
  const std::size_t n_tests = suite_.distance_tests.size();
  std::vector<Estimate> estimates(count * n_tests);
  levels_.clear();
  counts_.clear();
  for (std::size_t lane = 0; lane < count; ++lane) {
    ladder_.fill(batch_.row(first + lane), batch_.loops());
    ladder_.add_to_lane(lane, levels_, counts_);
    for (std::size_t t = 0; t < n_tests; ++t) {
      const auto& screen = suite_.distance_tests[t].screen;
      if (screen) estimates[lane * n_tests + t] = screen->estimate(ladder_, batch_.loops(), scratch_);
    }
  }
  std::array<PairSums, kLanes> sums;
  batch_.loops().gap_sums(levels_.data(), counts_.data(), levels_.size(), sums.data());
  for (std::size_t lane = 0; lane < count; ++lane) {
    const PairSums gaps = centred(sums[lane], static_cast<double>(suite_.space.n));
    for (std::size_t t = 0; t < n_tests; ++t) {
      const auto& placed = suite_.distance_tests[t];
      if (!placed.screen) continue;
      Estimate estimate = estimates[lane * n_tests + t];
      estimate.error_sd = std::hypot(estimate.error_sd, placed.screen->truncation_sd(gaps));
      record(first + lane, placed.slot, estimate,
             [null = placed.test.null_shape(gaps)](double s) { return DistanceTest::result(s, null); });
    }
  }
}

void Screener::screen_kernels() {
  for (std::size_t group = 0; group < batch_.n_groups(); ++group) {
    batch_.loops().square(batch_.residuals(group), batch_.n_padded(), &squares_[group * batch_.n_padded()],
                          &fourth_powers_[group]);
  }
  std::vector<Estimate> estimates(batch_.size());
  for (const auto& placed : suite_.kernel_tests) {
    if (!placed.screen) continue;
    placed.screen->estimate(batch_, squares_.data(), estimates);
    for (std::size_t v = 0; v < estimates.size(); ++v) {
      if (!batch_.collinear(v))
        record(v, placed.slot, estimates[v], [&](double q) { return placed.test.unguarded_result(q); });
    }
  }
}

bool Screener::stands(std::size_t variant) {
  // The errors are close to normal only as sums over many pairs. (sum r^2)^2 / sum r^4 counts the samples that matter.
  constexpr double kFewestCarriers = 30;
  const std::size_t first = variant * suite_.n_slots;
  double* const estimate = values_ + first;
  suite_.combine(estimate, batch_.collinear(variant));
  if (batch_.collinear(variant)) return true;
  if (std::pow(batch_.residual_squares(variant), 2) < kFewestCarriers * VariantBatch::at(fourth_powers_, variant))
    return false;

  const auto p_stands = [&](std::size_t slot) {
    const double least = at_least_[first + slot];
    return least >= std::log(kNotableP) &&
           std::max(estimate[slot] - least, at_most_[first + slot] - estimate[slot]) <= kLargestLogChange;
  };
  const auto distance_stands = [&](const auto& placed) {
    return p_stands(placed.slot + 1) && at_least_[first + placed.slot] - estimate[placed.slot] <= 0.02;
  };
  return std::ranges::all_of(suite_.distance_tests, distance_stands) &&
         std::ranges::all_of(suite_.kernel_tests, [&](const auto& placed) { return p_stands(placed.slot + 1); }) &&
         combined_p_stands(first);
}

// A p near 1 has a large pull on the combination. Within a matrix the two tests' errors are independent, and so add
// in squares; those of different matrices may move together.
bool Screener::combined_p_stands(std::size_t first) {
  double squares = 0;
  for (const bool distances : {true, false}) {
    double change = 0;
    for (const std::vector<double>* end : {&at_least_, &at_most_}) {
      trial_.assign(values_ + first, values_ + first + suite_.n_slots);
      const auto move = [&](const auto& placed) { trial_[placed.slot + 1] = (*end)[first + placed.slot + 1]; };
      distances ? void(std::ranges::for_each(suite_.distance_tests, move))
                : void(std::ranges::for_each(suite_.kernel_tests, move));
      suite_.combine(trial_.data(), false);
      change = std::max(change, std::abs(trial_[VariantTests::kLogP] - values_[first + VariantTests::kLogP]));
    }
    squares += change * change;
  }
  return squares <= kLargestLogChange * kLargestLogChange;
}

}  // namespace composcan::stats
