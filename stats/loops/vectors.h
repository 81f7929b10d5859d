#pragma once

// The compiler's vector types at the width of one instruction set. Only *_per_isa.cpp files include this, and each
// gets a copy of its own.

#include <cstddef>
#include <cstdint>

namespace composcan::stats {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t kWidth = 16;
#elif defined(__AVX2__)
constexpr std::size_t kWidth = 8;
#else
constexpr std::size_t kWidth = 4;
#endif
constexpr std::size_t kHalf = kWidth / 2;

using Floats = float __attribute__((vector_size(4 * kWidth)));
using Ints = std::int32_t __attribute__((vector_size(4 * kWidth)));
using Shorts = std::int16_t __attribute__((vector_size(4 * kWidth)));
using NarrowShorts = std::int16_t __attribute__((vector_size(2 * kWidth)));
using HalfFloats = float __attribute__((vector_size(4 * kHalf)));
using Doubles = double __attribute__((vector_size(8 * kHalf)));
using WideDoubles = double __attribute__((vector_size(8 * kWidth)));

template <class V, class T>
V load(const T* values) {
  V vector;
  __builtin_memcpy(&vector, values, sizeof vector);
  return vector;
}

template <class V, class T>
void store(T* values, V vector) {
  __builtin_memcpy(values, &vector, sizeof vector);
}

inline std::size_t smaller(std::size_t a, std::size_t b) { return a < b ? a : b; }
inline Floats smaller(Floats a, Floats b) { return a < b ? a : b; }
inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }
inline Ints is_number(Floats x) { return x == x; }  // NOLINT(misc-redundant-expression)
inline Doubles load_widened(const float* values) { return __builtin_convertvector(load<HalfFloats>(values), Doubles); }

// Single precision holds short sums; their totals are doubles.
inline void add_to(double* totals, Floats sums) {
  WideDoubles wide;
  __builtin_memcpy(&wide, totals, sizeof wide);
  wide += __builtin_convertvector(sums, WideDoubles);
  __builtin_memcpy(totals, &wide, sizeof wide);
}

// Calls use(vector, i) along the dosages, the last vector filled up with NaN.
template <class Use>
void for_each_vector(const float* dosages, std::size_t n, Use use) {
  std::size_t i = 0;
  for (; i + kWidth <= n; i += kWidth) use(load<Floats>(dosages + i), i);
  if (i == n) return;
  Ints place{};
  for (std::size_t k = 0; k < kWidth; ++k) place[k] = static_cast<std::int32_t>(k);
  Floats last{};
  __builtin_memcpy(&last, dosages + i, (n - i) * sizeof(float));
  use(place < static_cast<std::int32_t>(n - i) ? last : Floats{} + __builtin_nanf(""), i);
}

}  // namespace
}  // namespace composcan::stats
