#pragma once

// The byte-level loops of the VCF parser. Each may read up to 64 bytes past the text that it is given.

#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>

#include "io/bytes.h"

namespace composcan::io {

struct SeparatorCounts {
  std::size_t fields = 0;
  std::size_t tabs = 0;
};

// Writes where each field between colons and tabs starts, and then text.size() + 1. Gives up after `most` fields;
// `starts` needs room for 65 more.
[[nodiscard]] SeparatorCounts find_field_starts(std::string_view text, std::size_t most, std::uint32_t* starts);

// Looks 32 bytes ahead, and gives the largest size if there is none.
[[nodiscard]] inline std::size_t distance_to_comma(const char* text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (std::size_t offset = 0; offset < 32; offset += 8) {
    const std::uint64_t word = load<std::uint64_t>(text + offset) ^ (kOnes * ',');
    if (const std::uint64_t zeros = (word - kOnes) & ~word & (kOnes << 7); zeros != 0) {
      return offset + std::countr_zero(zeros) / 8;
    }
  }
  return std::numeric_limits<std::size_t>::max();
}

// The value of "d" or "d.ddd" with up to six decimals, rounded as strtof would; NaN for any other text.
// It has no branch on the length, which alternates unpredictably in imputed data.
[[nodiscard]] inline float short_decimal(const char* text, std::size_t length) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  constexpr std::uint64_t kPattern = 0x3030303030302e30;  // "0.000000"
  if (length - 1 >= 8) return std::numeric_limits<float>::quiet_NaN();
  std::uint64_t digits = (load<std::uint64_t>(text) ^ kPattern) & (~std::uint64_t{0} >> (64 - 8 * length));
  const std::uint64_t above_nine = ((digits + kOnes * 0x76) | digits) & (kOnes << 7);
  const std::uint64_t not_a_point = digits & 0xff00;
  if ((above_nine | not_a_point) != 0) return std::numeric_limits<float>::quiet_NaN();
  digits = (digits & ~std::uint64_t{0xffff}) | (digits & 0xff) << 8;  // "0dffffff": millionths, first digit lowest
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  return static_cast<float>(static_cast<std::int32_t>(digits * 10000 + (digits >> 32))) / 1e6F;
}

}  // namespace composcan::io
