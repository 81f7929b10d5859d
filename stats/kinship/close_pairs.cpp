#include "stats/kinship/close_pairs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/kinship/pair_loops.h"
#include "stats/linear_algebra.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

// NaN if one of the two has no heterozygous call.
double kinship_of(PairCounts c) {
  const double fewer = c.both_heterozygous + std::min(c.only_first_heterozygous, c.only_second_heterozygous);
  const double squared_distance = 4.0 * c.opposite_homozygous + c.only_first_heterozygous + c.only_second_heterozygous;
  return fewer > 0 ? 0.5 - squared_distance / (4 * fewer) : std::nan("");
}

void add_to(PairCounts& sum, PairCounts part) {
  sum.both_heterozygous += part.both_heterozygous;
  sum.only_first_heterozygous += part.only_first_heterozygous;
  sum.only_second_heterozygous += part.only_second_heterozygous;
  sum.opposite_homozygous += part.opposite_homozygous;
}

class Calls {
 public:
  Calls(const Panel& panel, InstructionSet set)
      : n_words((panel.size() + 63) / 64), bits_(panel.n_samples() * n_words), count_(loops_for<PairLoops>(set).count) {
    constexpr unsigned kHalf = Panel::kStepsPerAllele / 2;
    for_each_strip(panel.n_samples(), [&](Index first, Index count) {
      for (Index v = 0; v < panel.size(); ++v) {
        const std::span<const std::uint8_t> codes = panel.codes(v);
        for (Index i = first; i < first + count; ++i) {
          const std::uint64_t called = codes[i] != Panel::kMissing ? 1 : 0;
          const std::uint64_t one = codes[i] - kHalf < 2 * kHalf ? 1 : 0;
          CallBits& word = bits_[i * n_words + v / 64];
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

// The standard error of a kinship, from how the odd and the even runs of 64 variants disagree among the first samples.
double noise(const Calls& calls, Index n_samples) {
  double squares = 0;
  double count = 0;
  for (Index i = 1; i < std::min<Index>(n_samples, 64); ++i) {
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

}  // namespace

// The bounds between degrees lie at odd powers of sqrt(1/2).
int ClosePair::degree() const { return static_cast<int>(std::floor(-std::log2(kinship) - 0.5)); }

ClosePairs close_pairs(const Panel& panel, int degree, InstructionSet set) {
  constexpr double kStandardErrors = 5;
  const Index n = panel.n_samples();
  const Calls calls(panel, set);
  ClosePairs found{.cut = std::clamp(kStandardErrors * noise(calls, n), std::exp2(-degree - 1.5), 0.45)};
  std::vector<std::vector<ClosePair>> of_strip((n + kStrip - 1) / kStrip);
  for_each_strip(n, [&](Index first, Index count) {
    for (Index j = first + 1; j < n; ++j) {
      for (Index i = first; i < std::min(first + count, j); ++i) {
        const PairCounts counts = calls.compare(i, j, 0, calls.n_words);
        if (!(kinship_of(counts) > found.cut)) continue;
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
