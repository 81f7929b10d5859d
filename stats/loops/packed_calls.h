#pragma once

#include <array>
#include <span>
#include <vector>

#include "stats/loops/carrier_loops.h"
#include "stats/loops/lane_loops.h"

namespace composcan::stats {

// One variant's hard calls at a time, as bits that stay in the order of their file.
class PackedCalls {
 public:
  // The cohort's sample k is the file's columns[k].
  explicit PackedCalls(std::span<const std::uint32_t> columns, const CarrierLoops& loops = loops_for<CarrierLoops>());

  // From four codes a byte, the first in the lowest bits. The code of a missing call has the dosage NaN.
  DosageSummary assign(std::span<const std::uint8_t> codes, const std::array<float, 4>& dosage_of_code);

  [[nodiscard]] float dosage_of(unsigned code) const { return dosage_of_code_[code]; }
  [[nodiscard]] std::uint32_t count_of(unsigned code) const { return counts_[code]; }
  // The cohort's samples that have this code.
  [[nodiscard]] TileMask mask_of(unsigned code, std::size_t tile) const {
    TileMask mask{};
    for (std::size_t k = 0, word = tile * kTileWords; k < kTileWords; ++k, ++word)
      mask.words[k] =
          ((code & 1) != 0 ? low_[word] : ~low_[word]) & ((code & 2) != 0 ? high_[word] : ~high_[word]) & wanted_[word];
    return mask;
  }

  [[nodiscard]] std::size_t n_tiles() const { return wanted_.size() / kTileWords; }
  // Who stands at each place of the masks, or RowTable::kNoSample; and the reverse.
  [[nodiscard]] std::span<const std::uint32_t> samples() const { return samples_; }
  [[nodiscard]] std::span<const std::uint32_t> places() const { return places_; }

 private:
  const CarrierLoops& loops_;
  std::vector<std::uint32_t> samples_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint64_t> wanted_, low_, high_;
  std::array<float, 4> dosage_of_code_{};
  std::array<std::uint32_t, 4> counts_{};
};

}  // namespace composcan::stats
