#pragma once

#include <cmath>
#include <cstdint>
#include <span>

namespace composcan::stats {

// People who are in both studies correlate them at every variant. With u = -log of a variant's rank share in the scan,
// the second study's indicator is regressed on u between the top 1% and the median. NaN if there are too few variants.
struct TrendTest {
  double genome_log_p = std::nan("");    // of a slope above 0
  double adjusted_log_p = std::nan("");  // of more significant leads than that line predicts
};

// For each variant: `strengths` is its quantised significance in the scan, the best highest; `indicators` is 1 if it is
// significant in the second study; `blocks` numbers its block from 0. Blocks are nearly free of LD with one another.
[[nodiscard]] TrendTest test_beyond_trend(std::span<const std::uint16_t> strengths,
                                          std::span<const std::uint8_t> indicators,
                                          std::span<const std::uint32_t> blocks, std::span<const std::size_t> leads);

}  // namespace composcan::stats
