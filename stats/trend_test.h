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

// The first three have a value for each variant: its strength in the scan, the best highest; whether it is significant
// in the second study; and its block. Blocks count from 0, and are nearly free of LD with one another.
[[nodiscard]] TrendTest test_beyond_trend(std::span<const std::uint16_t> strengths,
                                          std::span<const std::uint8_t> indicators,
                                          std::span<const std::uint32_t> blocks, std::span<const std::size_t> leads);

}  // namespace composcan::stats
