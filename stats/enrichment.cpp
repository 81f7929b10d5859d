#include "stats/enrichment.h"

#include <algorithm>
#include <set>

namespace composcan::stats {

std::vector<std::size_t> thin_to_leads(std::span<const Site> loci, std::uint32_t radius) {
  std::set<std::int64_t> kept;
  std::vector<std::size_t> leads;
  for (std::size_t i = 0; i < loci.size(); ++i) {
    const std::int64_t place = (std::int64_t{loci[i].chromosome} << 34) + loci[i].position;
    if (kept.lower_bound(place - radius) != kept.upper_bound(place + radius)) continue;
    kept.insert(place);
    leads.push_back(i);
  }
  return leads;
}

ShiftTest::ShiftTest(std::span<const std::uint8_t> indicators)
    : step_(std::max<std::size_t>(indicators.size() / 100'000, 1)),
      n_rotations_(indicators.size() / step_),
      track_length_(2 * n_rotations_ + 1),
      tracks_(step_ * track_length_) {
  std::size_t source = 0;
  for (std::size_t k = 0; k < track_length_ && !indicators.empty(); ++k) {
    for (std::size_t track = 0; track < step_; ++track) {
      tracks_[track * track_length_ + k] = indicators[source];
      if (++source == indicators.size()) source = 0;
    }
  }
}

// A lead's indicators under all rotations lie side by side in one track, so adding them up vectorises.
ShiftTest::Result ShiftTest::test(std::span<const std::size_t> leads) const {
  constexpr std::size_t kFitInByte = 255;
  std::vector<std::uint32_t> counts(n_rotations_);
  std::vector<std::uint8_t> recent(n_rotations_);
  const std::size_t n = n_rotations_;
  for (std::size_t first = 0; first < leads.size(); first += kFitInByte) {
    std::ranges::fill(recent, 0);
    for (const std::size_t lead : leads.subspan(first, std::min(kFitInByte, leads.size() - first))) {
      const std::uint8_t* met = &tracks_[lead % step_ * track_length_ + lead / step_];
      std::uint8_t* sums = recent.data();
#pragma omp simd
      for (std::size_t k = 0; k < n; ++k) sums[k] += met[k];
    }
    std::ranges::transform(counts, recent, counts.begin(), std::plus());
  }
  if (counts.empty()) return {};
  const auto as_many = std::ranges::count_if(counts, [&](std::uint32_t count) { return count >= counts[0]; });
  return {counts[0], static_cast<double>(as_many) / static_cast<double>(n_rotations_)};
}

}  // namespace composcan::stats
