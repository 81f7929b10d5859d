#include "engine/variants/matching.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace composcan::engine {
namespace {

// The codes of alleles. 1 to 4 are A, C, G and T, and those above kSomeBases are hashes.
constexpr std::uint32_t kNoBases = 5;
constexpr std::uint32_t kSomeBases = 6;
constexpr std::uint32_t kLargestCode = (1 << 28) - 1;

// Frequencies that differ by more are not those of one allele.
constexpr float kFrequencyGap = 0.2F;

char lower(char c) { return static_cast<char>(c | 0x20); }

std::uint32_t code_of_base(char c) {
  c = lower(c);
  return c == 'a' ? 1 : c == 'c' ? 2 : c == 'g' ? 3 : c == 't' ? 4 : 0;
}

std::uint32_t code_of(std::string_view allele) {
  if (allele.empty() || allele == "-") return kNoBases;
  if (allele.size() == 1 && code_of_base(allele[0]) != 0) return code_of_base(allele[0]);
  std::uint32_t hash = 2166136261;  // FNV-1a
  for (const char c : allele) hash = (hash ^ static_cast<unsigned char>(lower(c))) * 16777619;
  return (hash ^ hash >> 15) % (kLargestCode - kSomeBases) + kSomeBases + 1;
}

bool is_bases(std::string_view allele) {
  return std::ranges::all_of(allele, [](char c) { return code_of_base(c) != 0 || lower(c) == 'n'; });
}

// Arrays write I and D for the longer and the shorter allele. Some consortia write R for the reference allele.
bool are_indel_codes(std::string_view a, std::string_view b) {
  const auto is_code = [](std::string_view allele) {
    return allele.size() == 1 && std::string_view("idr").find(lower(allele[0])) != std::string_view::npos;
  };
  return is_code(a) && is_code(b) && lower(a[0]) != lower(b[0]);
}

bool is_palindrome(const Alleles& alleles) { return alleles.is_snv() && alleles.other + alleles.effect == 5; }
std::uint32_t indel_bases(const Alleles& alleles) { return alleles.other + alleles.effect - kNoBases; }

bool start_together(const VariantKey& a, const VariantKey& b) {
  const std::int64_t gap = std::int64_t{a.position} + a.alleles.padding - b.position - b.alleles.padding;
  if (gap == 0) return true;
  const Alleles& earlier = gap < 0 ? a.alleles : b.alleles;
  const Alleles& later = gap < 0 ? b.alleles : a.alleles;
  return std::abs(gap) == 1 && earlier.unanchored != 0 && later.unanchored == 0;
}

// As the alleles are written.
Match compare(const Alleles& a, const Alleles& b) {
  if (a.other == b.other && a.effect == b.effect) return {Fit::exact};
  if (a.other == b.effect && a.effect == b.other) return {Fit::exact, true};
  if (!a.is_snv() || !b.is_snv()) return {};
  if (a.other + b.other == 5 && a.effect + b.effect == 5) return {Fit::turned, false, true};
  return a.other + b.effect == 5 && a.effect + b.other == 5 ? Match{Fit::turned, true, true} : Match{};
}

float aligned(float frequency, bool flipped) { return flipped ? 1 - frequency : frequency; }

// Whether the two frequencies lie on opposite sides of 1/2. Nothing if one is unknown, or between 0.4 and 0.6.
std::optional<bool> are_opposite(float a, float b) {
  if (!(std::abs(a - 0.5F) > kFrequencyGap / 2 && std::abs(b - 0.5F) > kFrequencyGap / 2)) return std::nullopt;
  return (a < 0.5F) != (b < 0.5F);
}

}  // namespace

Alleles::Alleles(std::string_view other_allele, std::string_view effect_allele) {
  if (other_allele.empty() || effect_allele.empty()) return;
  if (are_indel_codes(other_allele, effect_allele)) {
    const bool inserts = lower(effect_allele[0]) == 'i' || lower(other_allele[0]) == 'd';
    other = inserts ? kNoBases : kSomeBases;
    effect = inserts ? kSomeBases : kNoBases;
    unanchored = 1;
    return;
  }
  unanchored = other_allele == "-" || effect_allele == "-" ? 1 : 0;
  if (other_allele.size() + effect_allele.size() > 2 && is_bases(other_allele) && is_bases(effect_allele)) {
    const auto shortest = [&] { return std::min(other_allele.size(), effect_allele.size()); };
    const auto trim_ends = [&](std::size_t kept) {
      while (shortest() > kept && lower(other_allele.back()) == lower(effect_allele.back())) {
        other_allele.remove_suffix(1);
        effect_allele.remove_suffix(1);
      }
    };
    // The end goes first, but not the first base, so that an indel in a repeat stays where VCF puts it.
    trim_ends(1);
    for (; shortest() > 0 && padding < kLongestPadding && lower(other_allele[0]) == lower(effect_allele[0]);
         ++padding) {
      other_allele.remove_prefix(1);
      effect_allele.remove_prefix(1);
    }
    trim_ends(0);
  }
  other = code_of(other_allele) & kLargestCode;
  effect = code_of(effect_allele) & kLargestCode;
}

bool Alleles::is_snv() const { return known() && other <= 4 && effect <= 4; }
bool Alleles::is_indel() const { return other == kNoBases || effect == kNoBases; }

Conventions::Agreement Conventions::Votes::agreement(double tolerance) const {
  if (count() == 0) return Agreement::mixed;
  if (opposite_share() <= tolerance) return Agreement::same;
  return opposite_share() >= 1 - tolerance ? Agreement::opposite : Agreement::mixed;
}

Conventions Conventions::alike() {
  Conventions conventions;
  conventions.strand_.same = conventions.order_.same = 1000;
  return conventions;
}

void Conventions::learn_from(const VariantKey& first, const VariantKey& second) {
  if (!first.alleles.is_snv() || !start_together(first, second)) return;
  const Match written = compare(first.alleles, second.alleles);
  if (written.fit == Fit::none) return;
  const bool palindrome = is_palindrome(first.alleles);
  if (const auto opposite = are_opposite(first.frequency, aligned(second.frequency, written.flipped)))
    (palindrome ? palindromes_ : minor_allele_).add(*opposite);
  if (palindrome) return;
  strand_.add(written.other_strand);
  order_.add(written.flipped);
}

Match Conventions::match(const VariantKey& first, const VariantKey& second) const {
  const Alleles& a = first.alleles;
  const Alleles& b = second.alleles;
  if (!a.known() || !b.known()) return {first.position == second.position ? Fit::position_only : Fit::none};
  if (!start_together(first, second)) return {};
  if (a.is_indel() && b.is_indel()) {
    const bool coded = indel_bases(a) == kSomeBases || indel_bases(b) == kSomeBases;
    if (!coded && indel_bases(a) != indel_bases(b)) return {};
    return match_indel((a.other == kNoBases) != (b.other == kNoBases), coded, first.frequency, second.frequency);
  }
  const Match written = compare(a, b);
  if (written.fit == Fit::none || !is_palindrome(a)) return written;
  return match_palindrome(written.flipped, first.frequency, second.frequency);
}

Match Conventions::match_palindrome(bool swapped, float first_frequency, float second_frequency) const {
  constexpr std::uint32_t kFewestPalindromes = 10;
  // Between ancestries, an allele is often the minor one in just one study.
  const double misleading_share = minor_allele_.opposite_share();
  const std::optional<bool> by_frequency =
      misleading_share > 0.02 ? std::nullopt : are_opposite(first_frequency, aligned(second_frequency, swapped));
  Agreement strand = strand_.agreement(0.01);
  // Flipping just the variants whose alleles disagree with a reference leaves the palindromes where they were.
  if (palindromes_.count() >= kFewestPalindromes && (strand != Agreement::mixed || strand_.count() == 0))
    strand = palindromes_.agreement(std::min(0.1 + 2 * misleading_share, 0.4));
  if (strand == Agreement::mixed && !by_frequency) return {Fit::doubtful};
  const bool other_strand = strand == Agreement::mixed ? *by_frequency : strand == Agreement::opposite;
  if (by_frequency && *by_frequency != other_strand) return {Fit::doubtful};
  return {Fit::exact, swapped != other_strand, other_strand};
}

Match Conventions::match_indel(bool swapped, bool coded, float first_frequency, float second_frequency) const {
  constexpr std::uint32_t kFewestSnvs = 5;
  const Agreement order = order_.count() < kFewestSnvs ? Agreement::mixed : order_.agreement(0.01);
  const float gap = std::abs(first_frequency - aligned(second_frequency, swapped));
  const bool far = gap > kFrequencyGap;
  if (coded) return {far ? Fit::none : Fit::vague, swapped};
  if (swapped == (order == Agreement::opposite))
    return {order == Agreement::mixed && far ? Fit::vague : Fit::exact, swapped};
  // Where the order holds, this is another variant, unless the frequencies clearly say that it is not.
  const bool same_variant = order == Agreement::mixed
                                ? !far
                                : gap < kFrequencyGap / 2 && are_opposite(first_frequency, second_frequency) == true;
  return {same_variant ? Fit::turned : Fit::none, swapped};
}

}  // namespace composcan::engine
