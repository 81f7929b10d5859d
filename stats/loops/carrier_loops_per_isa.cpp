#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "stats/loops/carrier_loops.h"
#include "stats/loops/vectors.h"

namespace composcan::stats {
namespace {

void split_codes(const std::uint8_t* codes, std::size_t n_words, const std::uint64_t* wanted, std::uint64_t* low,
                 std::uint64_t* high, std::uint32_t* counts) {
  constexpr std::uint64_t kEven = 0x5555555555555555;
  std::uint32_t n_wanted = 0, n_low = 0, n_high = 0, n_both = 0;
  for (std::size_t word = 0; word < n_words; ++word) {
    const auto first = load<std::uint64_t>(codes + 16 * word);
    const auto second = load<std::uint64_t>(codes + 16 * word + 8);
    const std::uint64_t lows = ((first & kEven) | (second & kEven) << 1) & wanted[word];
    const std::uint64_t highs = ((first >> 1 & kEven) | (second & ~kEven)) & wanted[word];
    n_wanted += __builtin_popcountll(wanted[word]);
    n_low += __builtin_popcountll(low[word] = lows);
    n_high += __builtin_popcountll(high[word] = highs);
    n_both += __builtin_popcountll(lows & highs);
  }
  counts[0] += n_wanted - n_low - n_high + n_both;
  counts[1] += n_low - n_both;
  counts[2] += n_high - n_both;
  counts[3] += n_both;
}

template <class Use>
[[gnu::always_inline]] inline void for_each_row(const TileMask& mask, Use use) {
#pragma GCC unroll 4
  for (std::size_t word = 0; word < kTileWords; ++word) {
    for (std::uint64_t bits = mask.words[word]; bits != 0; bits &= bits - 1)
      use(64 * word + static_cast<unsigned>(__builtin_ctzll(bits)));
  }
}

bool is_empty(const TileMask& mask) {
  std::uint64_t any = 0;
  for (const std::uint64_t word : mask.words) any |= word;
  return any == 0;
}

template <std::size_t kVectors>
struct RowShape {
  static constexpr std::size_t kCount = kVectors;
  static constexpr std::size_t kStride = (kVectors * kWidth + kSquaredColumns - 1) / kSquaredColumns * kSquaredColumns;
};

// Calls use() with the shape of the rows as a type, so that its loops over a row unroll.
template <std::size_t kVectors = kSquaredColumns / kWidth, class Use>
void with_shape(std::size_t n_columns, Use use) {
  if constexpr (kVectors * kWidth < kWidestRow) {
    if (n_columns > kVectors * kWidth) return with_shape<kVectors + 1>(n_columns, use);
  }
  use(RowShape<kVectors>());
}

void add_rows(const std::uint16_t* tile, std::size_t n_columns, const TileMask* masks, std::size_t n_masks,
              PairedSums* sums) {
  using Words = std::uint32_t __attribute__((vector_size(4 * kWidth)));
  with_shape(n_columns, [=]<class Shape>(Shape) {
    constexpr std::size_t kCount = (Shape::kCount + 1) / 2;
    for (std::size_t m = 0; m < n_masks; ++m) {
      if (is_empty(masks[m])) continue;
      Words both[kCount], upper[kCount];
#pragma GCC unroll 10
      for (std::size_t k = 0; k < kCount; ++k) {
        both[k] = load<Words>(sums[m].both + k * kWidth);
        upper[k] = load<Words>(sums[m].upper + k * kWidth);
      }
      for_each_row(masks[m], [&](std::size_t row) {
#pragma GCC unroll 10
        for (std::size_t k = 0; k < kCount; ++k) {
          const auto pairs = load<Words>(tile + row * Shape::kStride + 2 * k * kWidth);
          both[k] += pairs;
          upper[k] += pairs >> 16;
        }
      });
#pragma GCC unroll 10
      for (std::size_t k = 0; k < kCount; ++k) {
        store(sums[m].both + k * kWidth, both[k]);
        store(sums[m].upper + k * kWidth, upper[k]);
      }
    }
  });
}

std::uint64_t bits_of_nonzero(Floats x) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(x, Floats{}, _CMP_NEQ_UQ);
#elif defined(__AVX2__)
  return static_cast<unsigned>(_mm256_movemask_ps(_mm256_cmp_ps(x, Floats{}, _CMP_NEQ_UQ)));
#else
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < kWidth; ++k) bits |= std::uint64_t{x[k] != 0} << k;
  return bits;
#endif
}

CentralPowers weigh(const float* dosages, std::size_t n, float base, float mean, std::size_t step, float* weights,
                    TileMask* masks) {
  double totals[5][kWidth] = {};
  for (std::size_t first = 0; first < n; first += kTileRows, weights += step * kTileRows, masks += step) {
    const std::size_t count = smaller(kTileRows, n - first);
    Floats powers[5] = {};
    for (std::size_t word = 0; word < kTileWords; ++word) {
      const std::size_t start = smaller(64 * word, count);
      const std::size_t length = smaller(64, count - start);
      std::uint64_t bits = 0;
      for_each_vector(dosages + first + start, length, [&](Floats x, std::size_t i) {
        x = is_number(x) ? x : Floats{} + mean;
        store(weights + start + i, x - base);
        bits |= bits_of_nonzero(x - base) << i;
        x -= mean;
        const Floats square = x * x;
        const Floats cube = square * x;
        powers[0] += square;
        powers[1] += cube;
        powers[2] += square * square;
        powers[3] += square * cube;
        powers[4] += cube * cube;
      });
      masks->words[word] = length < 64 ? bits & ((std::uint64_t{1} << length) - 1) : bits;
    }
    for (std::size_t k = 0; k < 5; ++k) add_to(totals[k], powers[k]);
  }
  CentralPowers sums{};
  for (std::size_t k = 0; k < 5; ++k) {
    for (const double total : totals[k]) sums.of[k] += total;
  }
  return sums;
}

void add_weighted_rows(const float* tile, std::size_t n_columns, const TileMask* masks, const float* weights,
                       std::size_t n_masks, float* sums, float* squares) {
  with_shape(n_columns, [=]<class Shape>(Shape) {
    constexpr std::size_t kSquared = kSquaredColumns / kWidth;
    for (std::size_t m = 0; m < n_masks; ++m) {
      if (is_empty(masks[m])) continue;
      const float* own = weights + m * kTileRows;
      for (std::size_t i = 0; i < kTileRows; i += 16) __builtin_prefetch(own + 2 * kTileRows + i);
      Floats linear[Shape::kCount] = {};
      Floats quadratic[kSquared] = {};
      for_each_row(masks[m], [&](std::size_t row) {
        const float weight = own[row];
#pragma GCC unroll 20
        for (std::size_t k = 0; k < Shape::kCount; ++k) {
          const auto values = load<Floats>(tile + row * Shape::kStride + k * kWidth);
          linear[k] += weight * values;
          if (k < kSquared) quadratic[k] += (weight - Floats{}) * weight * values;
        }
      });
#pragma GCC unroll 20
      for (std::size_t k = 0; k < Shape::kCount; ++k) {
        float* sum = sums + m * Shape::kStride + k * kWidth;
        store(sum, load<Floats>(sum) + linear[k]);
        float* square = squares + m * kSquaredColumns + k * kWidth;
        if (k < kSquared) store(square, load<Floats>(square) + quadratic[k]);
      }
    }
  });
}

}  // namespace

template <>
const CarrierLoops& compiled_for<CarrierLoops, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr CarrierLoops kTable{split_codes, add_rows, weigh, add_weighted_rows};
  return kTable;
}

}  // namespace composcan::stats
