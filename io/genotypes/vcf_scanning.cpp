// The VCF parser's search for separators, for each instruction set.

#include <bit>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "io/genotypes/vcf_line.h"
#include "support/instruction_set.h"

namespace composcan::io {
namespace {

struct Portable {
  // One bit for each of 64 bytes, set where the byte equals `wanted`.
  static std::uint64_t bits(const char* bytes, char wanted) {
    std::uint64_t matches = 0;
    for (int i = 0; i < 64; ++i) matches |= static_cast<std::uint64_t>(bytes[i] == wanted) << i;
    return matches;
  }

  // Writes base + the place of each set bit. Whole batches write some entries too many, and save a mispredicted branch.
  static void list(std::uint64_t set, std::uint32_t base, std::uint32_t* out) {
    constexpr int kBatch = 8;
    for (int batch = 0; batch < 2 || set != 0; ++batch) {
      for (int i = 0; i < kBatch; ++i, set &= set - 1) *out++ = base + std::countr_zero(set);
    }
  }
};

template <class Match>
SeparatorCounts scan(std::string_view text, std::size_t most, std::uint32_t* starts) {
  SeparatorCounts counts{.fields = 1};
  starts[0] = 0;
  for (std::size_t offset = 0; offset < text.size() && counts.fields <= most; offset += 64) {
    const std::size_t left = text.size() - offset;
    const std::uint64_t inside = left >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << left) - 1;
    const std::uint64_t tabs = Match::bits(&text[offset], '\t') & inside;
    const std::uint64_t separators = tabs | (Match::bits(&text[offset], ':') & inside);
    Match::list(separators, static_cast<std::uint32_t>(offset + 1), starts + counts.fields);
    counts.tabs += std::popcount(tabs);
    counts.fields += std::popcount(separators);
  }
  starts[counts.fields] = static_cast<std::uint32_t>(text.size() + 1);
  return counts;
}

#if defined(__x86_64__)
struct Avx2 : Portable {
  [[gnu::target("avx2")]] static std::uint64_t bits(const char* bytes, char wanted) {
    const auto* halves = reinterpret_cast<const __m256i*>(bytes);
    const __m256i all_wanted = _mm256_set1_epi8(wanted);
    const std::uint32_t low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), all_wanted));
    const std::uint32_t high = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), all_wanted));
    return std::uint64_t{high} << 32 | low;
  }
};

[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] SeparatorCounts scan_avx2(std::string_view text, std::size_t most,
                                                                                std::uint32_t* starts) {
  return scan<Avx2>(text, most, starts);
}

struct Avx512 {
  [[gnu::target("avx512bw")]] static std::uint64_t bits(const char* bytes, char wanted) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(wanted));
  }

  [[gnu::target("avx512f,popcnt")]] static void list(std::uint64_t set, std::uint32_t base, std::uint32_t* out) {
    const __m512i places = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (std::uint32_t first = 0; first < 64; first += 16) {
      const auto some = static_cast<std::uint16_t>(set >> first);
      _mm512_storeu_si512(out, _mm512_maskz_compress_epi32(
                                   some, _mm512_add_epi32(places, _mm512_set1_epi32(static_cast<int>(base + first)))));
      out += std::popcount(some);
    }
  }
};

[[gnu::target("avx512bw,bmi,bmi2,popcnt"), gnu::flatten]] SeparatorCounts scan_avx512(std::string_view text,
                                                                                      std::size_t most,
                                                                                      std::uint32_t* starts) {
  return scan<Avx512>(text, most, starts);
}
#endif

}  // namespace

SeparatorCounts find_field_starts(std::string_view text, std::size_t most, std::uint32_t* starts) {
#if defined(__x86_64__)
  if (instruction_set() == InstructionSet::avx512) return scan_avx512(text, most, starts);
  if (instruction_set() == InstructionSet::avx2) return scan_avx2(text, most, starts);
#endif
  return scan<Portable>(text, most, starts);
}

}  // namespace composcan::io
