#include "engine/meta/allele_matching.h"

#include <algorithm>
#include <cmath>

#include "io/text.h"

namespace composcan::engine {
namespace {

// From the surest kind of match to none.
enum class Match : std::uint8_t { same, swapped, other_strand, other_strand_swapped, none };

bool is_same(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return (x | 0x20) == (y | 0x20); });
}

bool is_complement(std::string_view a, std::string_view b) {
  constexpr std::string_view kBases = "acgt";
  if (a.size() != 1 || b.size() != 1) return false;
  const std::size_t place = kBases.find(static_cast<char>(a[0] | 0x20));
  return place != std::string_view::npos && kBases[3 - place] == (b[0] | 0x20);
}

Match match_of(const io::RowFields& row, const io::RowFields& first) {
  const auto both = [&](auto agree, io::LeadingColumn effect, io::LeadingColumn other) {
    return agree(row[effect], first[io::kEffectAllele]) && agree(row[other], first[io::kOtherAllele]);
  };
  if (both(is_same, io::kEffectAllele, io::kOtherAllele)) return Match::same;
  if (both(is_same, io::kOtherAllele, io::kEffectAllele)) return Match::swapped;
  if (both(is_complement, io::kEffectAllele, io::kOtherAllele)) return Match::other_strand;
  return both(is_complement, io::kOtherAllele, io::kEffectAllele) ? Match::other_strand_swapped : Match::none;
}

// The alleles of an A/T or C/G variant do not show its strand. Its frequency may show that it is on the other one.
bool is_on_doubtful_strand(const io::RowFields& row, bool flipped, const io::RowFields& first) {
  constexpr double kClearGap = 0.2;
  if (!is_complement(row[io::kEffectAllele], row[io::kOtherAllele])) return false;
  const double own = io::parse_exactly<double>(row[io::kFrequency]).value_or(0.5);
  const double aligned = flipped ? 1 - own : own;
  const double expected = io::parse_exactly<double>(first[io::kFrequency]).value_or(0.5);
  return std::abs(aligned - expected) > std::abs(1 - aligned - expected) + kClearGap;
}

// The variants at one position. It keeps its memory from one position to the next.
class Site {
 public:
  explicit Site(std::size_t n_studies) : n_studies_(n_studies) {}

  // The rows come study by study. It takes the fields, and leaves others in their place.
  void add(std::size_t study, io::RowFields& fields, MatchCounts& counts) {
    ++counts.rows;
    std::size_t best = size_;
    Match match = Match::none;
    for (std::size_t v = 0; v < size_; ++v) {
      const Match own = match_of(fields, first_of(v));
      if (own >= match || (own != Match::same && variants_[v][study].present())) continue;
      best = v;
      match = own;
    }
    if (best == variants_.size()) variants_.emplace_back(n_studies_);
    MatchedRow& row = variants_[best][study];
    const bool flipped = match == Match::swapped || match == Match::other_strand_swapped;
    if (row.present()) {
      ++counts.repeated;
    } else if (match != Match::none && is_on_doubtful_strand(fields, flipped, first_of(best))) {
      ++counts.doubtful;
    } else {
      row.fields.swap(fields);
      row.flipped = flipped;
      counts.flipped += flipped ? 1 : 0;
      counts.other_strand += match == Match::other_strand || match == Match::other_strand_swapped ? 1 : 0;
      size_ = std::max(size_, best + 1);
    }
  }

  void finish(std::vector<MatchCounts>& counts, const std::function<void(const std::vector<MatchedRow>&)>& use) {
    for (std::vector<MatchedRow>& rows : std::span(variants_).first(size_)) {
      use(rows);
      const bool shared = std::ranges::count_if(rows, &MatchedRow::present) > 1;
      for (std::size_t s = 0; s < n_studies_; ++s) {
        counts[s].shared += shared && rows[s].present() ? 1 : 0;
        rows[s].fields.clear();
      }
    }
    size_ = 0;
  }

 private:
  [[nodiscard]] const io::RowFields& first_of(std::size_t variant) const {
    return std::ranges::find_if(variants_[variant], &MatchedRow::present)->fields;
  }

  std::size_t n_studies_;
  std::vector<std::vector<MatchedRow>> variants_;
  std::size_t size_ = 0;
};

}  // namespace

MatchCounts& MatchCounts::operator+=(const MatchCounts& other) {
  for (const auto count : {&MatchCounts::rows, &MatchCounts::shared, &MatchCounts::flipped, &MatchCounts::other_strand,
                           &MatchCounts::doubtful, &MatchCounts::repeated})
    this->*count += other.*count;
  return *this;
}

std::vector<MatchCounts> match_variants(const std::vector<std::unique_ptr<io::Results>>& studies, Stretch stretch,
                                        const std::function<void(const std::vector<MatchedRow>&)>& use) {
  std::vector<MatchCounts> counts(studies.size());
  Site site(studies.size());
  io::RowFields fields;
  for (;;) {
    const StudyLine* next = nullptr;
    for (const std::span<const StudyLine> lines : stretch) {
      if (!lines.empty() && (next == nullptr || comes_before(lines[0], *next))) next = lines.data();
    }
    if (next == nullptr) return counts;
    for (std::size_t s = 0; s < studies.size(); ++s) {
      for (std::span<const StudyLine>& lines = stretch[s]; !lines.empty() && !comes_before(*next, lines[0]);
           lines = lines.subspan(1)) {
        io::split(lines[0].text, '\t', fields);
        if (fields.size() != studies[s]->columns().size()) studies[s]->fail_on_row(lines[0].text);
        site.add(s, fields, counts[s]);
      }
    }
    site.finish(counts, use);
  }
}

}  // namespace composcan::engine
