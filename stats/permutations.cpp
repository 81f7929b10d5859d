#include "stats/permutations.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>

#include "stats/matrix.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

class Arranger {
 public:
  explicit Arranger(const Blocks& blocks) : blocks_(blocks) {
    for (const auto& block : blocks) {
      std::map<int, std::vector<int>> of_kind;
      double ways = 1;
      for (int place = 0; place < std::ssize(block); ++place) {
        std::vector<int>& same = of_kind[block[place].kind];
        same.push_back(place);
        ways = std::round(ways * (place + 1) / static_cast<double>(same.size()));
        n_samples_ += block[place].samples.size();
      }
      Kinds& kinds = kinds_.emplace_back(Kinds{ways, {}});
      for (auto& [kind, units] : of_kind) kinds.units.push_back(std::move(units));
      n_distinct_ *= ways;
    }
  }

  [[nodiscard]] std::size_t n_samples() const { return n_samples_; }
  [[nodiscard]] double n_distinct() const { return n_distinct_; }

  void draw(Random random, std::vector<int>& order, int* out) const {
    for (const auto& block : blocks_) {
      order.resize(block.size());
      std::iota(order.begin(), order.end(), 0);
      random.shuffle(std::span(order));
      for (std::size_t place = 0; place < block.size(); ++place) assign(block[place], block[order[place]], out);
    }
  }

  // The arrangements of a multiset in order: of `ways`, those that start with a kind are its share of the units left.
  void unrank(std::int64_t rank, std::vector<int>& used, int* out) const {
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      const auto& kinds = kinds_[b].units;
      auto ways = static_cast<std::int64_t>(kinds_[b].ways);
      std::int64_t rest = rank % ways;
      rank /= ways;
      used.assign(kinds.size(), 0);
      auto n_left = std::ssize(blocks_[b]);
      for (const Unit& place : blocks_[b]) {
        std::size_t kind = 0;
        const auto starting_with = [&] { return ways * (std::ssize(kinds[kind]) - used[kind]) / n_left; };
        for (; rest >= starting_with(); ++kind) rest -= starting_with();
        ways = starting_with();
        --n_left;
        assign(place, blocks_[b][kinds[kind][used[kind]++]], out);
      }
    }
  }

 private:
  struct Kinds {
    double ways;
    std::vector<std::vector<int>> units;
  };

  static void assign(const Unit& place, const Unit& source, int* out) {
    for (std::size_t k = 0; k < place.samples.size(); ++k)
      out[place.samples[k]] = source.samples[std::min(k, source.samples.size() - 1)];
  }

  const Blocks& blocks_;
  std::vector<Kinds> kinds_;
  std::size_t n_samples_ = 0;
  double n_distinct_ = 1;
};

}  // namespace

Blocks free_blocks(std::span<const int> kinds) {
  Blocks blocks(1);
  for (int sample = 0; sample < std::ssize(kinds); ++sample) blocks[0].push_back({{sample}, kinds[sample]});
  return blocks;
}

BatchStatistic one_at_a_time(std::function<double(std::span<const int>)> statistic) {
  return {1, [statistic = std::move(statistic)](std::span<const int> arrangement, std::span<double> out) {
            out[0] = statistic(arrangement);
          }};
}

PermutationResult permutation_test(const Blocks& blocks, const BatchStatistic& statistic,
                                   const PermutationOptions& options) {
  const Arranger arranger(blocks);
  const std::size_t n = arranger.n_samples();
  std::vector<int> identity(n);
  std::iota(identity.begin(), identity.end(), 0);
  double observed = 0;
  statistic.compute(identity, {&observed, 1});
  const double bar = observed - 1e-10 * std::abs(observed);  // exact ties are common, and differ by rounding

  const bool exact = arranger.n_distinct() <= static_cast<double>(options.count);
  const std::int64_t count = exact ? static_cast<std::int64_t>(arranger.n_distinct()) : options.count;
  const auto batch = static_cast<std::int64_t>(statistic.batch);
  std::atomic<std::int64_t> as_large = 0;
  parallel_for((count + batch - 1) / batch, [&](std::ptrdiff_t index) {
    std::vector<double> values(std::min(batch, count - index * batch));
    std::vector<int> arrangements(values.size() * n);
    std::vector<int> scratch;
    for (std::size_t k = 0; k < values.size(); ++k) {
      const std::int64_t number = index * batch + static_cast<std::int64_t>(k);
      exact ? arranger.unrank(number, scratch, &arrangements[k * n])
            : arranger.draw(Random(options.seed, number), scratch, &arrangements[k * n]);
    }
    statistic.compute(arrangements, values);
    as_large += std::ranges::count_if(values, [bar](double value) { return !(value < bar); });
  });
  const double own = exact ? 0 : 1;
  return {(static_cast<double>(as_large) + own) / (static_cast<double>(count) + own), count, exact};
}

std::vector<double> holm(const std::vector<double>& p_values) {
  const std::vector<Index> order = ascending_order(Vector::Map(p_values.data(), std::ssize(p_values)));
  std::vector<double> adjusted = p_values;
  double so_far = 0;
  auto n_left = static_cast<double>(order.size());
  for (const Index i : order) adjusted[i] = so_far = std::clamp(n_left-- * p_values[i], so_far, 1.0);
  return adjusted;
}

}  // namespace composcan::stats
