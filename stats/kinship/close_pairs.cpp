#include "stats/kinship/close_pairs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <set>

#include "stats/kinship/pair_loops.h"
#include "stats/linear_algebra.h"
#include "stats/quantiles.h"
#include "stats/sample_sizes.h"
#include "support/random.h"

namespace composcan::stats {
namespace {

double fewer_heterozygous(PairCounts c) {
  return c.both_heterozygous + std::min(c.only_first_heterozygous, c.only_second_heterozygous);
}

double squared_distance(PairCounts c) {
  return 4 * c.opposite_homozygous + c.only_first_heterozygous + c.only_second_heterozygous;
}

double kinship_of(PairCounts c, double heterozygous) {
  return heterozygous > 0 ? 0.5 - squared_distance(c) / (4 * heterozygous) : std::nan("");
}

bool is_above(PairCounts c, double heterozygous, double kinship) {
  return squared_distance(c) < (2 - 4 * kinship) * heterozygous;
}

void add_to(PairCounts& sum, PairCounts part) {
  sum.both_heterozygous += part.both_heterozygous;
  sum.only_first_heterozygous += part.only_first_heterozygous;
  sum.only_second_heterozygous += part.only_second_heterozygous;
  sum.opposite_homozygous += part.opposite_homozygous;
}

// After its words, a pair goes on only if its kinship so far is above the bar.
struct Stage {
  Index first_word, n_words;
  double bar;
};

constexpr double kDuplicate = std::numbers::sqrt2 / 4;

// With the variants in a scattered order, any first words sample the whole genome.
class CallsAsBits {
 public:
  // Of some samples in ascending order, which are then known by their places in that list.
  CallsAsBits(const Panel& panel, std::span<const Index> samples, Index n_variants, bool scatters, InstructionSet set)
      : n_words((n_variants + 63) / 64),
        n_variants_(static_cast<double>(n_variants)),
        bits_(samples.size() * n_words),
        missing_shares_(samples.size(), 1),
        count_(loops_for<PairLoops>(set).count) {
    constexpr unsigned kHalf = Panel::kStepsPerAllele / 2;
    auto stride = static_cast<Index>(0.618 * static_cast<double>(panel.size())) + 1;
    while (std::gcd(stride, panel.size()) != 1) ++stride;
    const auto variant = [&](Index v) { return scatters ? v * stride % panel.size() : v; };
    for (Index v = 0; v < n_variants; ++v)
      heterozygous_per_word_ += 2 * panel.frequency(variant(v)) * (1 - panel.frequency(variant(v)));
    heterozygous_per_word_ /= static_cast<double>(n_words);
    for_each_strip(std::ssize(samples), [&](Index first, Index count) {
      const Index start = samples[first] / 4 * 4;
      std::vector<std::uint8_t> buffer;
      for (Index v = 0; v < n_variants; ++v) {
        const std::uint8_t* codes = panel.codes(variant(v), start, samples[first + count - 1] + 1 - start, buffer);
        for (Index i = first; i < first + count; ++i) {
          const unsigned code = codes[samples[i] - start];
          const std::uint64_t called = code != Panel::kMissing ? 1 : 0;
          const std::uint64_t one = code - kHalf < 2 * kHalf ? 1 : 0;
          CallBits& word = bits_[i * n_words + v / 64];
          word.heterozygous |= one << v % 64;
          word.homozygous |= (called & ~one) << v % 64;
          word.two_copies |= std::uint64_t{code >= 3 * kHalf ? 1U : 0U} << v % 64;
        }
      }
      for (Index i = first; i < first + count; ++i) {
        for (const CallBits& word : std::span(bits_).subspan(i * n_words, n_words))
          missing_shares_[i] -= std::popcount(word.heterozygous | word.homozygous) / n_variants_;
      }
    });
  }

  [[nodiscard]] PairCounts compare(Index i, Index j, Index first_word, Index count) const {
    return count_(&bits_[i * n_words + first_word], &bits_[j * n_words + first_word], count);
  }

  // The pair, if it passes every stage.
  [[nodiscard]] std::optional<ClosePair> pair(Index i, Index j, std::span<const Stage> stages) const {
    // Inbred samples have no heterozygous calls to divide by. The test of identity uses a stand-in: half of those that
    // outbred samples would have where both are called.
    const double stand_in_per_word = heterozygous_per_word_ / 2 * (1 - missing_shares_[i] - missing_shares_[j]);
    PairCounts counts{};
    double stand_in = 0;
    double heterozygous = 0;
    bool identical = false;
    for (const Stage& stage : stages) {
      add_to(counts, compare(i, j, stage.first_word, stage.n_words));
      stand_in += stand_in_per_word * static_cast<double>(stage.n_words);
      identical = stand_in > 1 && is_above(counts, stand_in, kDuplicate);  // two samples may have no call in common
      heterozygous = (1 - 2 * bias) * fewer_heterozygous(counts);
      if (!identical && !is_above(counts, heterozygous, stage.bar)) return std::nullopt;
    }
    return ClosePair{i, j, kinship_of(counts, std::max(heterozygous, identical ? stand_in : 0)),
                     counts.opposite_homozygous / n_variants_};
  }

  Index n_words;
  double bias = 0;  // the estimate for unrelated samples, which pair() takes to 0

 private:
  double n_variants_;
  std::vector<CallBits> bits_;
  std::vector<double> missing_shares_;
  double heterozygous_per_word_ = 0;
  decltype(PairLoops::count) count_;
};

// Calls find(first, count, out) for strips of the n samples in parallel, and joins what it finds in their order.
std::vector<ClosePair> search_strips(Index n, const std::function<void(Index, Index, std::vector<ClosePair>&)>& find) {
  std::vector<std::vector<ClosePair>> parts((n + kStrip - 1) / kStrip);
  for_each_strip(n, [&](Index first, Index count) { find(first, count, parts[first / kStrip]); });
  std::vector<ClosePair> all;
  for (const std::vector<ClosePair>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

// The standard error of a kinship, from how the odd and the even runs of variants disagree among the first samples.
double noise(const CallsAsBits& calls, Index n_samples) {
  const Index run = calls.n_words / 100 + 1;  // of words, so that a dense panel's runs outlast its LD
  double squares = 0;
  double count = 0;
  for (Index i = 1; i < n_samples; ++i) {
    for (Index j = 0; j < i; ++j) {
      std::array<PairCounts, 2> halves{};
      for (Index word = 0; word < calls.n_words; ++word) add_to(halves[word / run % 2], calls.compare(i, j, word, 1));
      const double gap =
          kinship_of(halves[0], fewer_heterozygous(halves[0])) - kinship_of(halves[1], fewer_heterozygous(halves[1]));
      if (std::isnan(gap)) continue;
      squares += gap * gap;
      ++count;
    }
  }
  return count > 0 ? std::sqrt(squares / count) / 2 : 1;
}

// Uncertain dosages lie near the mean and are rounded to it, so that everybody looks related. This is the estimate for
// a typical pair; the upper quartile keeps to pairs of one ancestry. Certain calls with such a bias are one family.
double rounding_bias(const Panel& panel, const CallsAsBits& calls, Index n_samples, double error) {
  constexpr double kQuartileScore = 0.6745;
  const auto is_uncertain = [&](Index v) {
    return std::ranges::any_of(panel.bytes(v), [](std::uint8_t code) {
      return code != Panel::kMissing && code % Panel::kStepsPerAllele != 0;
    });
  };
  if (panel.form() == Panel::Form::dosages && std::ranges::none_of(panel.variants_of(), is_uncertain)) return 0;
  const Index step = panel.n_samples() / n_samples;  // neighbours are often relatives
  std::vector<double> kinships;
  for (Index i = 1; i < n_samples; ++i) {
    for (Index j = 0; j < i; ++j) {
      const PairCounts counts = calls.compare(i * step, j * step, 0, calls.n_words);
      if (fewer_heterozygous(counts) > 0) kinships.push_back(kinship_of(counts, fewer_heterozygous(counts)));
    }
  }
  return kinships.empty() ? 0 : std::clamp(quantile(kinships, 0.75) - kQuartileScore * error, 0.0, 0.25);
}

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

std::vector<ClosePair> sampled_pairs(const Panel& panel) {
  constexpr Index kVariants = 768;
  constexpr double kFirstDegree = kDuplicate / 2;
  const Index n = panel.n_samples();
  const CallsAsBits few(panel, index_range(n), std::min(panel.size(), kVariants), true, instruction_set());
  const Index third = few.n_words / 3;
  const std::array<Stage, 2> stages{{{0, third, kFirstDegree / 2}, {third, few.n_words - third, kFirstDegree}}};
  std::vector<Index> probes(kProbes);
  Random random(kDefaultSeed);
  for (Index& probe : probes) probe = static_cast<Index>(random.below(n));
  const std::vector<ClosePair> likely = search_strips(n, [&](Index first, Index count, std::vector<ClosePair>& out) {
    for (const Index i : probes) {
      for (Index j = first; j < first + count; ++j) {
        if (const auto pair = few.pair(i, j, stages); pair && i != j) out.push_back(*pair);
      }
    }
  });

  // Those pairs are compared again at all variants.
  std::set<Index> members;
  for (const ClosePair& pair : likely) members.insert({pair.first, pair.second});
  const std::vector<Index> samples(members.begin(), members.end());
  const auto place = [&](Index sample) { return std::ranges::lower_bound(samples, sample) - samples.begin(); };
  const CallsAsBits all(panel, samples, panel.size(), false, instruction_set());
  std::vector<ClosePair> pairs;
  for (const ClosePair& pair : likely) {
    if (const auto own =
            all.pair(place(pair.first), place(pair.second), std::array{Stage{0, all.n_words, kFirstDegree}}))
      pairs.push_back({pair.first, pair.second, own->kinship, own->ibs0});
  }
  return pairs;
}

double mean_squared_relatedness(const std::vector<ClosePair>& sampled) {
  double sum = 0;
  for (const ClosePair& pair : sampled) sum += 4 * pair.kinship * pair.kinship;
  return sum / kProbes;
}

ClosePairs close_pairs(const Panel& panel, int degree, InstructionSet set) {
  constexpr Index kSamplesForNoise = 64;
  const Index n = panel.n_samples();
  const bool staged = n >= kFewestForStagedSearch;
  CallsAsBits calls(panel, index_range(n), panel.size(), staged, set);
  const Index n_for_noise = std::min(n, kSamplesForNoise);
  double error = noise(CallsAsBits(panel, index_range(n_for_noise), panel.size(), false, set), n_for_noise);
  if (n >= kSamplesForNoise) calls.bias = rounding_bias(panel, calls, kSamplesForNoise, error);
  error /= 1 - 2 * calls.bias;
  // Of n^2 / 2 unrelated pairs, hardly any should pass.
  const double standard_errors = std::max(5.0, std::sqrt(2 * std::log(static_cast<double>(n * n) / 200 + 1)));
  ClosePairs found{.cut = std::clamp(standard_errors * error, std::exp2(-degree - 1.5), 0.45)};
  const std::vector<Stage> stages = stages_for(calls.n_words, staged ? error : 1, found.cut);
  found.pairs = search_strips(n, [&](Index first, Index count, std::vector<ClosePair>& out) {
    for (Index j = first + 1; j < n; ++j) {
      for (Index i = first; i < std::min(first + count, j); ++i) {
        if (const auto pair = calls.pair(i, j, stages)) out.push_back(*pair);
      }
    }
  });
  std::ranges::sort(found.pairs, {}, [](const ClosePair& pair) { return std::pair(pair.first, pair.second); });
  return found;
}

}  // namespace composcan::stats
