#include "stats/loops/packed_calls.h"

#include <algorithm>
#include <cmath>

#include "stats/loops/packed.h"
#include "stats/loops/row_table.h"

namespace composcan::stats {

PackedCalls::PackedCalls(std::span<const std::uint32_t> columns, const CarrierLoops& loops)
    : loops_(loops),
      samples_(round_up(std::ranges::max(columns) + 1, kTileRows), RowTable::kNoSample),
      wanted_(samples_.size() / 64),
      low_(wanted_.size()),
      high_(wanted_.size()) {
  for (const std::uint32_t column : columns) {
    const std::uint32_t place = column / 64 * 64 + 2 * (column % 32) + column % 64 / 32;
    samples_[place] = static_cast<std::uint32_t>(places_.size());
    places_.push_back(place);
    wanted_[place / 64] |= std::uint64_t{1} << place % 64;
  }
}

DosageSummary PackedCalls::assign(std::span<const std::uint8_t> codes, const std::array<float, 4>& dosage_of_code) {
  dosage_of_code_ = dosage_of_code;
  counts_ = {};
  const std::size_t whole = std::min(codes.size() / 16, wanted_.size());
  loops_.split_codes(codes.data(), whole, wanted_.data(), low_.data(), high_.data(), counts_.data());
  if (whole < wanted_.size()) {
    std::array<std::uint8_t, 16> last{};
    std::ranges::copy(codes.subspan(16 * whole), last.begin());
    loops_.split_codes(last.data(), 1, &wanted_[whole], &low_[whole], &high_[whole], counts_.data());
  }
  DosageSummary summary{.lowest = 2};
  for (unsigned code = 0; code < 4; ++code) {
    const float dosage = dosage_of_code[code];
    if (counts_[code] == 0 || std::isnan(dosage)) continue;
    summary = {summary.sum + double{dosage} * counts_[code], summary.squares + double{dosage} * dosage * counts_[code],
               summary.n_called + counts_[code], std::min(summary.lowest, dosage), std::max(summary.highest, dosage)};
  }
  summary.squares -= summary.sum * summary.sum / summary.n_called;
  return summary;
}

}  // namespace composcan::stats
