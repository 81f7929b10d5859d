#include "stats/kinship/close_pairs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "stats/kinship/pair_loops.h"
#include "stats/linear_algebra.h"
#include "support/parallel.h"
#include "support/random.h"

namespace composcan::stats {
namespace {

double fewer_heterozygous(PairCounts c) {
  return c.both_heterozygous + std::min(c.only_first_heterozygous, c.only_second_heterozygous);
}

double squared_distance(PairCounts c) {
  return 4 * c.opposite_homozygous + c.only_first_heterozygous + c.only_second_heterozygous;
}

// NaN if one of the two has no heterozygous call.
double kinship_of(PairCounts c) {
  return fewer_heterozygous(c) > 0 ? 0.5 - squared_distance(c) / (4 * fewer_heterozygous(c)) : std::nan("");
}

bool is_above(PairCounts c, double kinship) { return squared_distance(c) < (2 - 4 * kinship) * fewer_heterozygous(c); }

void add_to(PairCounts& sum, PairCounts part) {
  sum.both_heterozygous += part.both_heterozygous;
  sum.only_first_heterozygous += part.only_first_heterozygous;
  sum.only_second_heterozygous += part.only_second_heterozygous;
  sum.opposite_homozygous += part.opposite_homozygous;
}

// With the variants in a scattered order, any first words sample the whole genome.
class Calls {
 public:
  Calls(const Panel& panel, Index n_samples, Index n_variants, bool scatters, InstructionSet set)
      : n_words((n_variants + 63) / 64), bits_(n_samples * n_words), count_(loops_for<PairLoops>(set).count) {
    constexpr unsigned kHalf = Panel::kStepsPerAllele / 2;
    auto stride = static_cast<Index>(0.618 * static_cast<double>(panel.size())) + 1;
    while (std::gcd(stride, panel.size()) != 1) ++stride;
    for_each_strip(n_samples, [&](Index first, Index count) {
      std::vector<std::uint8_t> buffer;
      for (Index v = 0; v < n_variants; ++v) {
        const std::uint8_t* codes = panel.codes(scatters ? v * stride % panel.size() : v, first, count, buffer);
        for (Index i = 0; i < count; ++i) {
          const std::uint64_t called = codes[i] != Panel::kMissing ? 1 : 0;
          const std::uint64_t one = codes[i] - kHalf < 2 * kHalf ? 1 : 0;
          CallBits& word = bits_[(first + i) * n_words + v / 64];
          word.heterozygous |= one << v % 64;
          word.homozygous |= (called & ~one) << v % 64;
          word.two_copies |= std::uint64_t{codes[i] >= 3 * kHalf ? 1U : 0U} << v % 64;
        }
      }
    });
  }

  [[nodiscard]] PairCounts compare(Index i, Index j, Index first_word, Index count) const {
    return count_(&bits_[i * n_words + first_word], &bits_[j * n_words + first_word], count);
  }

  Index n_words;

 private:
  std::vector<CallBits> bits_;
  decltype(PairLoops::count) count_;
};

// At all variants, for a pair or two.
PairCounts compare_in_panel(const Panel& panel, Index i, Index j) {
  std::vector<std::uint8_t> buffer;
  PairCounts counts{};
  for (Index v = 0; v < panel.size(); ++v) {
    const auto call_of = [&](Index sample) {
      return (panel.codes(v, sample - sample % 4, sample % 4 + 1, buffer)[sample % 4] + Panel::kStepsPerAllele / 2) /
             Panel::kStepsPerAllele;
    };
    const int first = call_of(i);
    const int second = call_of(j);
    if (first > 2 || second > 2) continue;
    add_to(counts, {first == 1 && second == 1, first == 1 && second != 1, first != 1 && second == 1,
                    std::abs(first - second) == 2});
  }
  return counts;
}

// The standard error of a kinship, from how the odd and the even runs of 64 variants disagree among the first samples.
double noise(const Calls& calls, Index n_samples) {
  double squares = 0;
  double count = 0;
  for (Index i = 1; i < n_samples; ++i) {
    for (Index j = 0; j < i; ++j) {
      std::array<PairCounts, 2> halves{};
      for (Index word = 0; word < calls.n_words; ++word) add_to(halves[word % 2], calls.compare(i, j, word, 1));
      const double gap = kinship_of(halves[0]) - kinship_of(halves[1]);
      if (std::isnan(gap)) continue;
      squares += gap * gap;
      ++count;
    }
  }
  return count > 0 ? std::sqrt(squares / count) / 2 : 1;
}

// After its words, a pair goes on only if its kinship so far is above the bar.
struct Stage {
  Index first_word, n_words;
  double bar;
};

// A typical pair of the last degree, at sqrt(2) times the cut, passes each stage with about three standard errors to
// spare. A stage is worth its cost once its bar stops most unrelated pairs. `error` is that of the whole panel.
std::vector<Stage> stages_for(Index n_words, double error, double cut) {
  std::vector<Stage> stages;
  Index done = 0;
  for (Index words = 4; words < n_words; words += (words + 1) / 2) {
    const double own_error = error * std::sqrt(static_cast<double>(n_words - words) / static_cast<double>(words));
    const double bar = std::min(std::sqrt(2.0) * cut - 3 * own_error, cut - own_error);
    if (bar < own_error) continue;
    stages.push_back({done, words - done, bar});
    done = words;
  }
  stages.push_back({done, n_words - done, cut});
  return stages;
}

}  // namespace

// The bounds between degrees lie at odd powers of sqrt(1/2).
int ClosePair::degree() const { return static_cast<int>(std::floor(-std::log2(kinship) - 0.5)); }

double mean_squared_relatedness(const Panel& panel) {
  constexpr Index kProbes = 192;
  constexpr Index kVariants = 768;
  constexpr double kFirstDegree = 0.177;
  const Index n = panel.n_samples();
  const Calls calls(panel, n, std::min(panel.size(), kVariants), true, instruction_set());
  std::vector<Index> probes(kProbes);
  Random random(kDefaultSeed);
  for (Index& probe : probes) probe = static_cast<Index>(random.below(n));
  Vector sums = Vector::Zero(n);
  parallel_for((n + kStrip - 1) / kStrip, [&](Index strip) {
    for (const Index i : probes) {
      for (Index j = strip * kStrip; j < std::min(n, (strip + 1) * kStrip); ++j) {
        PairCounts counts = calls.compare(i, j, 0, calls.n_words / 3);
        if (i == j || !is_above(counts, kFirstDegree / 2)) continue;
        add_to(counts, calls.compare(i, j, calls.n_words / 3, calls.n_words - calls.n_words / 3));
        if (!is_above(counts, kFirstDegree)) continue;
        counts = compare_in_panel(panel, i, j);
        if (is_above(counts, kFirstDegree)) sums[j] += std::pow(2 * kinship_of(counts), 2);
      }
    }
  });
  return sums.sum() / kProbes;
}

ClosePairs close_pairs(const Panel& panel, int degree, InstructionSet set) {
  constexpr Index kFewestToStage = 2000;
  constexpr Index kSamplesForNoise = 64;
  const Index n = panel.n_samples();
  const bool staged = n >= kFewestToStage;
  const Calls calls(panel, n, panel.size(), staged, set);
  const double error =
      noise(Calls(panel, std::min(n, kSamplesForNoise), panel.size(), false, set), std::min(n, kSamplesForNoise));
  // Of n^2 / 2 unrelated pairs, hardly any should pass.
  const double standard_errors = std::max(5.0, std::sqrt(2 * std::log(static_cast<double>(n * n) / 200 + 1)));
  ClosePairs found{.cut = std::clamp(standard_errors * error, std::exp2(-degree - 1.5), 0.45)};
  const std::vector<Stage> stages = stages_for(calls.n_words, staged ? error : 1, found.cut);
  std::vector<std::vector<ClosePair>> of_strip((n + kStrip - 1) / kStrip);
  for_each_strip(n, [&](Index first, Index count) {
    for (Index j = first + 1; j < n; ++j) {
      for (Index i = first; i < std::min(first + count, j); ++i) {
        PairCounts counts{};
        const auto passes = [&](const Stage& stage) {
          add_to(counts, calls.compare(i, j, stage.first_word, stage.n_words));
          return is_above(counts, stage.bar);
        };
        if (!std::ranges::all_of(stages, passes)) continue;
        of_strip[first / kStrip].push_back(
            {i, j, kinship_of(counts), counts.opposite_homozygous / static_cast<double>(panel.size())});
      }
    }
  });
  for (const std::vector<ClosePair>& pairs : of_strip)
    found.pairs.insert(found.pairs.end(), pairs.begin(), pairs.end());
  std::ranges::sort(found.pairs, {}, [](const ClosePair& pair) { return std::pair(pair.first, pair.second); });
  return found;
}

}  // namespace composcan::stats
