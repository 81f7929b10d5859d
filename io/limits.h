#pragma once

// Limits far above real use. A file that claims more is refused before anything is allocated for it.

#include <cstddef>

namespace composcan::io {

inline constexpr std::size_t kMostGenotypedSamples = 5'000'000;
inline constexpr std::size_t kMostAnalysedSamples = 100'000;
inline constexpr std::size_t kMostAlleles = 255;
inline constexpr std::size_t kMostColumns = 1'000'000;
inline constexpr std::size_t kLongestRecord = std::size_t{256} << 20;  // bytes in a line or an inflated variant
inline constexpr std::size_t kDeepestTree = 1000;
inline constexpr std::size_t kMostTreeNodes = 200'000;

}  // namespace composcan::io
