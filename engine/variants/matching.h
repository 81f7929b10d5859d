#pragma once

// Tells whether two sources mean the same variant, and the same allele of it. Every command matches through this.

#include <cstdint>
#include <limits>
#include <string_view>

namespace composcan::engine {

// Two records of one variant may give positions this far apart, if one pads its alleles with bases that both share.
inline constexpr std::uint32_t kLongestPadding = 63;

// A variant's two alleles, without regard to letter case or to the bases that both share.
struct Alleles {
  Alleles() = default;
  // An empty allele is unknown. An indel's alleles may be bases, bases and "-", or the codes I, D and R.
  Alleles(std::string_view other_allele, std::string_view effect_allele);

  [[nodiscard]] bool known() const { return other != 0; }
  [[nodiscard]] bool is_snv() const;
  [[nodiscard]] bool is_indel() const;
  // How far beyond its own position another record of the variant may lie.
  [[nodiscard]] std::uint32_t reach() const { return padding + unanchored; }

  std::uint64_t other : 28 = 0;  // codes, from matching.cpp
  std::uint64_t effect : 28 = 0;
  std::uint64_t padding : 6 = 0;     // shared bases at the start
  std::uint64_t unanchored : 1 = 0;  // an indel whose position may be its own first base or the one before
};

// Within one chromosome.
struct VariantKey {
  std::uint32_t position = 0;
  Alleles alleles;
  float frequency = std::numeric_limits<float>::quiet_NaN();  // of the effect allele
};

// From the surest to none.
enum class Fit : std::uint8_t {
  exact,
  turned,         // on the other strand, or an indel with its alleles in the unexpected order
  vague,          // an indel whose bases are not given, or whose frequency is far off
  position_only,  // one of the two has no alleles
  doubtful,       // an A/T or C/G variant whose strand cannot be told
  none
};

struct Match {
  Fit fit = Fit::none;
  bool flipped = false;  // the second record's effect allele is the first one's other allele
  bool other_strand = false;

  // For a name or a p-value, which has no sign, a palindrome's strand does not matter.
  [[nodiscard]] Fit unsigned_fit() const { return fit == Fit::doubtful ? Fit::exact : fit; }
};

// What two sources' plain SNVs show of their strands and of the order of their alleles. A/T and C/G variants look the
// same on both strands, and A>AT with its alleles swapped looks like the deletion AT>A, so those need this evidence.
class Conventions {
 public:
  // Of two sources that both write the reference allele first, on one strand.
  [[nodiscard]] static Conventions alike();

  void learn_from(const VariantKey& first, const VariantKey& second);

  // Without evidence, an indel matches in either order, and only its frequency can show a palindrome's strand.
  [[nodiscard]] Match match(const VariantKey& first, const VariantKey& second) const;

 private:
  enum class Agreement : std::uint8_t { same, opposite, mixed };
  struct Votes {
    std::uint32_t same = 0;
    std::uint32_t opposite = 0;

    void add(bool is_opposite) { ++(is_opposite ? opposite : same); }
    [[nodiscard]] std::uint32_t count() const { return same + opposite; }
    [[nodiscard]] double opposite_share() const { return opposite / (count() + 1e-9); }
    [[nodiscard]] Agreement agreement(double tolerance) const;
  };

  [[nodiscard]] Match match_palindrome(bool swapped, float first_frequency, float second_frequency) const;
  [[nodiscard]] Match match_indel(bool swapped, bool coded, float first_frequency, float second_frequency) const;

  Votes strand_;
  Votes order_;
  Votes minor_allele_;  // of plain SNVs: how often the two sources' frequencies lie on opposite sides of 1/2
  Votes palindromes_;   // the same for palindromes, as they are written
};

}  // namespace composcan::engine
