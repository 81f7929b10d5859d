#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "io/results/row.h"

namespace composcan::engine {

// Ties go to the variant that comes first in the genome.
struct Ranked {
  double log_p;
  std::size_t variant;

  auto operator<=>(const Ranked&) const = default;
};

// The smallest p-values of a column. Workers read the bar, and so pass over nearly every row without a logarithm.
class TopVariants {
 public:
  explicit TopVariants(std::size_t count) : count_(count) {}

  // `p` is the row's value in the column.
  void consider(const io::Row& row, std::size_t column, double p, std::size_t variant,
                std::vector<Ranked>& candidates) const {
    if (!(p <= bar_.load(std::memory_order_relaxed))) return;
    if (const double log_p = row.log_p(column); !std::isnan(log_p)) candidates.push_back({log_p, variant});
  }

  void add(const std::vector<Ranked>& candidates, std::size_t first_variant) {
    for (const Ranked& candidate : candidates) best_.push_back({candidate.log_p, first_variant + candidate.variant});
    if (best_.size() < 2 * count_) return;
    std::ranges::nth_element(best_, best_.begin() + static_cast<std::ptrdiff_t>(count_));
    bar_ = std::exp(best_[count_].log_p) * (1 + 1e-9);
    best_.resize(count_);
  }

  [[nodiscard]] std::vector<Ranked> ranked() {
    std::ranges::sort(best_);
    best_.resize(std::min(count_, best_.size()));
    return best_;
  }

 private:
  std::size_t count_;
  std::atomic<double> bar_ = 1;
  std::vector<Ranked> best_;
};

}  // namespace composcan::engine
