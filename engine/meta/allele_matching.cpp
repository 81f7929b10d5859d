#include "engine/meta/allele_matching.h"

#include <algorithm>
#include <cmath>

#include "io/text.h"

namespace composcan::engine {
namespace {

using Lines = std::span<const StudyLine>;

Conventions conventions_between(Lines first, Lines second) {
  Conventions conventions;
  for (const StudyLine& line : first) {
    StudyLine from = line;
    StudyLine to = line;
    from.key.position -= std::min(line.key.position, kLongestPadding);
    to.key.position += line.key.alleles.reach();
    while (!second.empty() && comes_before(second[0], from)) second = second.subspan(1);
    for (auto other = second.begin(); other != second.end() && !comes_before(to, *other); ++other)
      conventions.learn_from(line.key, other->key);
  }
  return conventions;
}

bool is_repeat(const StudyLine& line, const StudyLine& earlier) {
  return Conventions::alike().match({earlier.key.position, earlier.key.alleles}, line.key).fit <= Fit::turned;
}

// The rows at one position, and those just after it that could be the same variants. It keeps its memory from one site
// to the next.
class SiteMatcher {
 public:
  SiteMatcher(const std::vector<std::unique_ptr<io::Results>>& studies, const Stretch& stretch)
      : studies_(studies), stretch_(stretch), conventions_(studies.size() * studies.size()) {}

  // The rows come study by study. Each goes to the earlier studies' variant that it fits best, the surest pairs first.
  void add(std::size_t study, Lines lines, MatchCounts& counts) {
    counts.rows += lines.size();
    settled_.clear();
    pairs_.clear();
    for (std::size_t r = 0; r < lines.size(); ++r) {
      const StudyLine& line = lines[r];
      settled_.push_back(std::ranges::any_of(lines.first(r), [&](const StudyLine& e) { return is_repeat(line, e); }));
      counts.repeated += settled_[r] ? 1 : 0;
      for (std::size_t v = 0; v < size_; ++v) {
        const VariantKey& key = variants_[v].key;
        const Match match = conventions(variants_[v].first_study, study).match(key, line.key);
        if (match.fit == Fit::none) continue;
        const float gap = key.frequency - (match.flipped ? 1 - line.key.frequency : line.key.frequency);
        pairs_.push_back({match, std::fmin(std::abs(gap), 1.0F), r, v});
      }
    }
    std::ranges::sort(pairs_, {}, [](const Pair& p) { return std::tuple(p.match.fit, p.gap, p.row, p.variant); });
    for (const auto& [match, gap, row, variant] : pairs_) {
      if (settled_[row] || variants_[variant].rows[study].present()) continue;
      settled_[row] = true;
      if (match.fit == Fit::doubtful) {
        ++counts.doubtful;
        continue;
      }
      place(lines[row], study, variants_[variant], match.flipped);
      counts.flipped += match.flipped ? 1 : 0;
      counts.other_strand += match.other_strand ? 1 : 0;
      ++counts.shared_with[variants_[variant].first_study];
    }
    for (std::size_t r = 0; r < lines.size(); ++r) {
      if (settled_[r]) continue;
      if (size_ == variants_.size()) variants_.push_back({.rows = std::vector<MatchedRow>(studies_.size())});
      Variant& variant = variants_[size_++];
      variant.key = lines[r].key;
      variant.first_study = study;
      place(lines[r], study, variant, false);
    }
  }

  void finish(std::vector<MatchCounts>& counts, const std::function<void(const std::vector<MatchedRow>&)>& use) {
    const std::span<Variant> variants = std::span(variants_).first(std::exchange(size_, 0));
    const auto position_of = [](const Variant& variant) { return variant.key.position; };
    if (!std::ranges::is_sorted(variants, {}, position_of)) std::ranges::stable_sort(variants, {}, position_of);
    for (Variant& variant : variants) {
      use(variant.rows);
      const bool shared = std::ranges::count_if(variant.rows, &MatchedRow::present) > 1;
      for (std::size_t s = 0; s < studies_.size(); ++s) {
        counts[s].shared += shared && variant.rows[s].present() ? 1 : 0;
        variant.rows[s].row.clear();
      }
    }
  }

 private:
  struct Variant {
    VariantKey key;  // as its first study has it
    std::size_t first_study = 0;
    std::vector<MatchedRow> rows;
  };
  struct Pair {
    Match match;
    float gap;  // between the frequencies
    std::size_t row, variant;
  };

  // From this stretch alone, since one chromosome's file or one lifted region may be on the other strand.
  const Conventions& conventions(std::size_t first, std::size_t second) {
    std::optional<Conventions>& known = conventions_[first * studies_.size() + second];
    if (!known) known = conventions_between(stretch_[first], stretch_[second]);
    return *known;
  }

  void place(const StudyLine& line, std::size_t study, Variant& variant, bool flipped) const {
    studies_[study]->parse(line.text, variant.rows[study].row);
    variant.rows[study].flipped = flipped;
  }

  const std::vector<std::unique_ptr<io::Results>>& studies_;
  const Stretch& stretch_;
  std::vector<std::optional<Conventions>> conventions_;
  std::vector<Variant> variants_;
  std::size_t size_ = 0;
  std::vector<bool> settled_;  // of one study's rows
  std::vector<Pair> pairs_;
};

// How many of each study's next rows belong to the site that starts with `first`.
void measure_site(const Stretch& rest, const StudyLine& first, std::vector<std::size_t>& sizes) {
  sizes.assign(rest.size(), 0);
  for (std::uint32_t last = first.key.position, searched = 0; searched != last;) {
    searched = last;
    for (std::size_t s = 0; s < rest.size(); ++s) {
      for (const StudyLine& line : rest[s].subspan(sizes[s])) {
        if (line.key.position > last || line.chromosome != first.chromosome) break;
        last = std::max(last, line.key.position + line.key.alleles.reach());
        ++sizes[s];
      }
    }
  }
}

}  // namespace

MatchCounts& MatchCounts::operator+=(const MatchCounts& other) {
  for (const auto count : {&MatchCounts::rows, &MatchCounts::shared, &MatchCounts::flipped, &MatchCounts::other_strand,
                           &MatchCounts::doubtful, &MatchCounts::repeated})
    this->*count += other.*count;
  for (const auto counts : {&MatchCounts::shared_with, &MatchCounts::alongside}) {
    (this->*counts).resize((other.*counts).size());
    std::ranges::transform(this->*counts, other.*counts, (this->*counts).begin(), std::plus());
  }
  return *this;
}

std::vector<MatchCounts> match_variants(const std::vector<std::unique_ptr<io::Results>>& studies,
                                        const Stretch& stretch,
                                        const std::function<void(const std::vector<MatchedRow>&)>& use) {
  std::vector<MatchCounts> counts(studies.size());
  for (std::size_t s = 0; s < studies.size(); ++s) {
    counts[s].shared_with.resize(s);
    for (const Lines earlier : std::span(stretch).first(s))
      counts[s].alongside.push_back(std::min(earlier.size(), stretch[s].size()));
  }
  SiteMatcher site(studies, stretch);
  std::vector<std::size_t> sizes;
  for (Stretch rest = stretch;;) {
    const StudyLine* next = nullptr;
    for (const Lines lines : rest) {
      if (!lines.empty() && (next == nullptr || comes_before(lines[0], *next))) next = lines.data();
    }
    if (next == nullptr) return counts;
    measure_site(rest, *next, sizes);
    for (std::size_t s = 0; s < studies.size(); ++s) {
      site.add(s, rest[s].first(sizes[s]), counts[s]);
      rest[s] = rest[s].subspan(sizes[s]);
    }
    site.finish(counts, use);
  }
}

}  // namespace composcan::engine
