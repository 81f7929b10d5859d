#pragma once

// The one engine behind every permutation p-value on a cohort.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "support/random.h"

namespace composcan::stats {

// Samples that move together, in matching order.
struct Unit {
  std::vector<int> samples;
  int kind = 0;  // swapping two units of one kind changes no statistic
};

// Units trade places within their block.
using Blocks = std::vector<std::vector<Unit>>;

// Single samples of the given kinds, all in one block.
[[nodiscard]] Blocks free_blocks(std::span<const int> kinds);

struct PermutationOptions {
  std::int64_t count = 9999;
  std::uint64_t seed = kDefaultSeed;
};

// Under an arrangement, sample i takes the values of sample arrangement[i]. Between units of different sizes that is
// no permutation, and serves only values that are constant within units.
struct BatchStatistic {
  std::size_t batch = 1;
  std::function<void(std::span<const int> arrangements, std::span<double> statistics)> compute;  // on any thread
};

[[nodiscard]] BatchStatistic one_at_a_time(std::function<double(std::span<const int>)> statistic);

struct PermutationResult {
  double p = 1;
  std::int64_t count = 0;
  bool exact = false;  // every distinct arrangement was tried, as there are no more than were asked for
};

// How often the statistic is at least the observed one. Each arrangement comes from its own number and the seed.
[[nodiscard]] PermutationResult permutation_test(const Blocks& blocks, const BatchStatistic& statistic,
                                                 const PermutationOptions& options);

// Holm's adjustment. NaN stays NaN, and does not count.
[[nodiscard]] std::vector<double> holm(const std::vector<double>& p_values);

}  // namespace composcan::stats
