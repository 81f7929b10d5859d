#pragma once

// Limits far above real use. A file that claims more is refused before anything is allocated for it.

#include <cstddef>
#include <cstdint>

namespace composcan::io {

inline constexpr std::size_t kMostGenotypedSamples = 5'000'000;
inline constexpr std::size_t kMostAnalysedSamples = 100'000;
inline constexpr std::int64_t kLastPosition = 4'294'967'295;
inline constexpr std::size_t kMostAlleles = 255;
inline constexpr std::size_t kMostColumns = 1'000'000;
inline constexpr std::size_t kLongestRecord = std::size_t{256} << 20;  // bytes in a line or an inflated variant
inline constexpr std::size_t kMostArchiveMembers = 100'000;
inline constexpr std::size_t kLargestArchiveMember = std::size_t{8} << 30;
inline constexpr std::size_t kLargestBiom = std::size_t{1} << 30;
inline constexpr std::size_t kMostCompositionValues = 1'000'000'000;  // samples times cell types
inline constexpr std::size_t kDeepestTree = 1000;
inline constexpr std::size_t kMostTreeNodes = 200'000;

}  // namespace composcan::io
