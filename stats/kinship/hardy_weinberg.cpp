#include "stats/kinship/hardy_weinberg.h"

#include <algorithm>
#include <cmath>

#include "stats/quantiles.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

constexpr float kNearOne = 0.055F;

// Given the counts of the alleles. Among n unrelated samples its standard error is 1 / sqrt(n).
double excess_of(double n_heterozygous, double n_called, double frequency) {
  const double expected = 4 * n_called * n_called * frequency * (1 - frequency) / (2 * n_called - 1);
  return n_heterozygous / expected - 1;
}

}  // namespace

double count_heterozygous(std::span<const float> dosages) {
  std::uint32_t count = 0;
  const float* own = dosages.data();
#pragma omp simd reduction(+ : count)
  for (std::size_t i = 0; i < dosages.size(); ++i) count += std::abs(own[i] - 1) < kNearOne ? 1 : 0;
  return count;
}

double count_heterozygous(const DosageSummary& hard_calls) {
  return std::round(hard_calls.sum * (2 - hard_calls.sum / hard_calls.n_called) - hard_calls.squares);
}

// Twice what chance leaves unexplained of the panel's 99th percentile.
double tolerated_excess(const Panel& panel) {
  constexpr Index kMostSamples = 20'000;
  constexpr auto kNear = static_cast<std::uint8_t>(kNearOne * Panel::kStepsPerAllele);
  const Index n = std::min(panel.n_samples(), kMostSamples);
  std::vector<double> excesses;
  std::vector<std::uint8_t> buffer;
  for (Index v = 0; v < panel.size(); v += panel.size() / 2000 + 1) {
    const std::uint8_t* codes = panel.codes(v, 0, n, buffer);
    std::uint32_t n_called = 0;
    std::uint32_t n_heterozygous = 0;
    std::uint32_t sum = 0;
#pragma omp simd reduction(+ : n_called, n_heterozygous, sum)
    for (Index i = 0; i < n; ++i) {
      n_called += codes[i] != Panel::kMissing ? 1 : 0;
      n_heterozygous += std::abs(codes[i] - Panel::kStepsPerAllele) <= kNear ? 1 : 0;
      sum += codes[i] != Panel::kMissing ? codes[i] : 0;
    }
    const double excess = excess_of(n_heterozygous, n_called, sum / (2.0 * Panel::kStepsPerAllele * n_called));
    excesses.push_back(std::isfinite(excess) ? excess : 0);
  }
  return std::clamp(2 * (quantile(excesses, 0.99) - 3 / std::sqrt(n)), kLeastToleratedExcess, 1.0);
}

double log_hardy_weinberg_p(double n_heterozygous, const DosageSummary& summary, double tolerated) {
  const double n = summary.n_called;
  return log_normal_tail((excess_of(n_heterozygous, n, summary.sum / (2 * n)) - tolerated) * std::sqrt(n));
}

}  // namespace composcan::stats
