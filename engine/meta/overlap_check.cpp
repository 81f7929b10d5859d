#include "engine/meta/overlap_check.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/study_overlap.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::engine {

OverlapCheck::OverlapCheck(const std::vector<std::unique_ptr<io::Results>>& studies, const MetaColumns& columns)
    : studies_(studies), columns_(columns), traits_(columns.lineages) {
  constexpr std::size_t kMostTraits = 16;
  std::ranges::stable_sort(traits_, {}, [&](const MetaColumns::Trait& trait) {
    return std::ranges::count(columns.sources[trait.slope], MetaColumns::kAbsent);
  });
  traits_.resize(std::min(traits_.size(), kMostTraits));
}

void OverlapCheck::gather(const std::vector<MatchedRow>& rows, std::vector<Variant>& gathered) const {
  const auto first = std::ranges::find_if(rows, &MatchedRow::present);
  const std::uint32_t position = first->row.position();
  const int level = std::countl_zero(position * 0x9e3779b97f4a7c15);
  if (level < level_.load(std::memory_order_relaxed) || std::ranges::count_if(rows, &MatchedRow::present) < 2) return;
  Variant& variant = gathered.emplace_back(Variant{level, std::string(first->row.variant().chromosome), position, {}});
  variant.values.reserve(2 * rows.size() * traits_.size());
  for (std::size_t s = 0; s < rows.size(); ++s) {
    const auto number = [&](std::size_t column) {
      const std::size_t own = columns_.sources[column][s];
      if (!rows[s].present() || own == MetaColumns::kAbsent) return std::nanf("");
      return static_cast<float>(rows[s].row.quick_number(own));
    };
    for (const MetaColumns::Trait& trait : traits_)
      variant.values.push_back(rows[s].flipped ? -number(trait.slope) : number(trait.slope));
    for (const MetaColumns::Trait& trait : traits_) variant.values.push_back(number(trait.se));
  }
}

void OverlapCheck::add(std::vector<Variant> gathered) {
  constexpr std::size_t kMostVariants = 16'384;
  for (Variant& variant : gathered) {
    if (variant.level >= level_) sample_.push_back(std::move(variant));
    if (sample_.size() <= kMostVariants) continue;
    std::erase_if(sample_, [level = ++level_](const Variant& kept) { return kept.level < level; });
  }
}

void OverlapCheck::refuse_shared_people() const {
  constexpr double kHarmless = 0.03;
  constexpr double kFalseRefusals = 1e-4;
  const Index n_traits = std::ssize(traits_);
  const Eigen::ArrayXXf empty(n_traits, std::ssize(sample_));
  std::vector<stats::StudyEffects> effects(studies_.size(), {empty, empty});
  std::vector<std::uint32_t> windows;
  for (Index v = 0; v < std::ssize(sample_); ++v) {
    const bool same_window = v > 0 && sample_[v].chromosome == sample_[v - 1].chromosome &&
                             sample_[v].position / 1'000'000 == sample_[v - 1].position / 1'000'000;
    windows.push_back(same_window ? windows.back() : static_cast<std::uint32_t>(v));
    const Eigen::Map<const Eigen::ArrayXXf> values(sample_[v].values.data(), n_traits, 2 * std::ssize(studies_));
    for (Index s = 0; s < std::ssize(studies_); ++s) {
      effects[s].slopes.col(v) = values.col(2 * s);
      effects[s].errors.col(v) = values.col(2 * s + 1);
    }
  }
  struct Pair {
    std::size_t first, second;
    stats::StudyOverlap overlap;
  };
  std::vector<Pair> pairs;
  for (std::size_t second = 1; second < studies_.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) pairs.push_back({first, second, {}});
  }
  parallel_for(std::ssize(pairs), [&](std::ptrdiff_t p) {
    pairs[p].overlap = stats::test_overlap(effects[pairs[p].first], effects[pairs[p].second], windows);
  });
  std::erase_if(pairs, [log_level = std::log(kFalseRefusals / static_cast<double>(pairs.size()))](const Pair& pair) {
    return pair.overlap.log_p > log_level || std::min(pair.overlap.correlation, pair.overlap.excess) < kHarmless;
  });
  if (pairs.empty()) return;
  const auto [first, second, overlap] = std::ranges::max(pairs, {}, [](const Pair& p) { return p.overlap.excess; });
  throw Error(
      "{} and {} share people or close relatives: their z-scores correlate {:.2f} across the genome, which true "
      "effects cannot explain (p = {}). Pooling them would give false hits. Scan one again with --remove for those "
      "people, or scan all people as one study.",
      studies_[first]->name(), studies_[second]->name(), overlap.correlation, io::short_probability(overlap.log_p));
}

}  // namespace composcan::engine
