#pragma once

#include <span>

namespace composcan::io {

// Puts the haploid samples on 0..2, unless one of them is above 1, which shows that they are there already.
template <class IsHaploid>
void double_haploid_dosages(std::span<float> dosages, IsHaploid is_haploid) {
  constexpr float kRoundedOne = 1.0051F;
  for (std::size_t i = 0; i < dosages.size(); ++i) {
    if (is_haploid(i) && dosages[i] > kRoundedOne) return;
  }
  for (std::size_t i = 0; i < dosages.size(); ++i) {
    if (is_haploid(i)) dosages[i] *= 2;
  }
}

}  // namespace composcan::io
