#pragma once

#include <algorithm>
#include <vector>

#include "io/genotypes/genotype_file.h"

namespace composcan::io {

struct Span {
  Cursor begin = 0;
  Cursor end = 0;
};

// The stretches of a file that a job reads, in order and apart.
class Spans {
 public:
  Spans() = default;

  // What lies within `bounds` of the given spans, which may overlap.
  Spans(std::vector<Span> spans, Span bounds) {
    std::ranges::sort(spans, {}, &Span::begin);
    for (Span span : spans) {
      span = {std::max(span.begin, bounds.begin), std::min(span.end, bounds.end)};
      if (span.begin >= span.end) continue;
      if (spans_.empty() || span.begin > spans_.back().end) spans_.push_back(span);
      spans_.back().end = std::max(spans_.back().end, span.end);
    }
  }

  // The rest of the span at or after the cursor; empty when none is left.
  [[nodiscard]] Span from(Cursor cursor) const {
    const auto span = std::ranges::upper_bound(spans_, cursor, {}, &Span::end);
    return span == spans_.end() ? Span{} : Span{std::max(cursor, span->begin), span->end};
  }

  [[nodiscard]] double share_before(Cursor cursor) const {
    double before = 0;
    double total = 0;
    for (const Span& span : spans_) {
      before += static_cast<double>(std::clamp(cursor, span.begin, span.end) - span.begin);
      total += static_cast<double>(span.end - span.begin);
    }
    return before / total;
  }

 private:
  std::vector<Span> spans_;
};

}  // namespace composcan::io
