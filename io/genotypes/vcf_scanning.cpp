#include "io/genotypes/vcf_scanning.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "support/instruction_set.h"

namespace composcan::io {
namespace {

// Each gives one bit for each of 64 bytes, set where the byte equals `wanted`.
struct PortableMatch {
  static std::uint64_t bits(const char* bytes, char wanted) {
    std::uint64_t matches = 0;
    for (int i = 0; i < 64; ++i) matches |= static_cast<std::uint64_t>(bytes[i] == wanted) << i;
    return matches;
  }
};

template <class Match>
SeparatorCounts scan(std::string_view text, std::size_t most, std::uint32_t* starts) {
  constexpr int kBatch = 8;
  SeparatorCounts counts{.fields = 1};
  starts[0] = 0;
  for (std::size_t offset = 0; offset < text.size() && counts.fields <= most; offset += 64) {
    const std::size_t left = text.size() - offset;
    const std::uint64_t inside = left >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << left) - 1;
    const std::uint64_t tabs = Match::bits(&text[offset], '\t') & inside;
    std::uint64_t separators = tabs | (Match::bits(&text[offset], ':') & inside);
    std::uint32_t* out = starts + counts.fields;
    counts.tabs += std::popcount(tabs);
    counts.fields += std::popcount(separators);
    // Whole batches write some entries that the next round overwrites, and save a mispredicted branch for each.
    for (int batch = 0; batch < 2 || separators != 0; ++batch) {
      for (int i = 0; i < kBatch; ++i, separators &= separators - 1) {
        *out++ = static_cast<std::uint32_t>(offset + 1 + std::countr_zero(separators));
      }
    }
  }
  starts[counts.fields] = static_cast<std::uint32_t>(text.size() + 1);
  return counts;
}

#if defined(__x86_64__)
struct Avx2Match {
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
  return scan<Avx2Match>(text, most, starts);
}
#endif

}  // namespace

SeparatorCounts find_field_starts(std::string_view text, std::size_t most, std::uint32_t* starts) {
#if defined(__x86_64__)
  if (instruction_set() >= InstructionSet::avx2) return scan_avx2(text, most, starts);
#endif
  return scan<PortableMatch>(text, most, starts);
}

}  // namespace composcan::io
