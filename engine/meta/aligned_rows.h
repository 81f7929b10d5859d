#pragma once

// Streams several studies' rows side by side along the genome.

#include <span>

#include "engine/variants/matching.h"
#include "io/results/results.h"

namespace composcan::engine {

struct StudyLine {
  std::string_view text;  // without its line end
  std::string_view chromosome;
  VariantKey key;
};

[[nodiscard]] inline bool comes_before(const StudyLine& a, const StudyLine& b) {
  return a.chromosome == b.chromosome ? a.key.position < b.key.position
                                      : io::chromosome_before(a.chromosome, b.chromosome);
}

// Every study's rows in one stretch of the genome. Stretches depend on the studies' rows alone, and not on threads or
// blocks.
using Stretch = std::vector<std::span<const StudyLine>>;

// Calls `start` once with each study's first rows, and then `task` for every stretch, several at once. What those
// return runs in the order of the genome. Rows at position 0 are unplaced, and are left out.
void read_aligned(const std::vector<std::unique_ptr<io::Results>>& studies,
                  const std::function<void(const Stretch&)>& start, const std::function<InOrder(const Stretch&)>& task);

}  // namespace composcan::engine
