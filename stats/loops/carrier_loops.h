#pragma once

// The vector loops of a large cohort. A table has a row for each sample and its columns in the vector lanes, and a
// variant adds up the rows of its carriers alone.

#include <cstddef>
#include <cstdint>

#include "stats/per_isa.h"

namespace composcan::stats {

// A tile of rows stays in the first-level cache while a batch of variants passes it.
inline constexpr std::size_t kTileWords = 4;
inline constexpr std::size_t kTileRows = 64 * kTileWords;
// A row's sums stay in registers. Rows are padded to a multiple of kSquaredColumns.
inline constexpr std::size_t kWidestRow = 80;
inline constexpr std::size_t kSquaredColumns = 16;

// Sums of rows, two columns to a word. With `both` the words are added as they are, and overflow does no harm: the
// sum of the lower columns is both - (upper << 16).
struct alignas(64) PairedSums {
  std::uint32_t both[48];
  std::uint32_t upper[48];
};

// Some of a tile's rows, a bit for each.
struct TileMask {
  std::uint64_t words[kTileWords];
};

// Of dosages less their mean, with 0 for a missing one: of[k] is the sum of their powers k + 2.
struct CentralPowers {
  double of[5];
};

struct CarrierLoops {
  // From 16 bytes of 2-bit codes to a word of their low bits and one of their high bits. Bit 2 k is the call k, and
  // bit 2 k + 1 the call 32 + k. Adds to `counts` how many of the `wanted` calls have each code.
  void (*split_codes)(const std::uint8_t* codes, std::size_t n_words, const std::uint64_t* wanted, std::uint64_t* low,
                      std::uint64_t* high, std::uint32_t* counts);
  // For each mask, adds its rows to one of `sums`. It may read one row beyond the tile.
  void (*add_rows)(const std::uint16_t* tile, std::size_t n_columns, const TileMask* masks, std::size_t n_masks,
                   PairedSums* sums);

  // weights = dosages - base, with mean - base for a missing one, and masks of those that are not 0. One tile's
  // weights and mask lie `step` tiles' after the last one's.
  CentralPowers (*weigh)(const float* dosages, std::size_t n, float base, float mean, std::size_t step, float* weights,
                         TileMask* masks);
  // For each mask and its kTileRows weights w: adds w times its rows to a row of `sums`, and w^2 times their first
  // kSquaredColumns to a row of `squares`.
  void (*add_weighted_rows)(const float* tile, std::size_t n_columns, const TileMask* masks, const float* weights,
                            std::size_t n_masks, float* sums, float* squares);
};

}  // namespace composcan::stats
