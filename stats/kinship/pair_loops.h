#pragma once

#include <cstddef>
#include <cstdint>

#include "stats/per_isa.h"

namespace composcan::stats {

// One sample's hard calls at 64 variants. A missing call has no bit.
struct CallBits {
  std::uint64_t heterozygous = 0;
  std::uint64_t homozygous = 0;
  std::uint64_t two_copies = 0;
};

// Over the variants at which both samples have a call.
struct PairCounts {
  std::uint32_t both_heterozygous = 0;
  std::uint32_t only_first_heterozygous = 0;
  std::uint32_t only_second_heterozygous = 0;
  std::uint32_t opposite_homozygous = 0;
};

struct PairLoops {
  PairCounts (*count)(const CallBits* first, const CallBits* second, std::size_t n_words);
};

}  // namespace composcan::stats
