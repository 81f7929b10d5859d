#include "engine/scan/shared_block.h"

#include <unordered_map>

namespace composcan::engine {

SharedColumns::SharedColumns(const std::vector<std::vector<std::uint32_t>>& of_cohorts)
    : columns(of_cohorts[0]), n_first(columns.size()), places(of_cohorts.size() - 1) {
  std::unordered_map<std::uint32_t, std::uint32_t> place_of;
  for (std::uint32_t place = 0; place < n_first && !places.empty(); ++place) place_of.emplace(columns[place], place);
  for (std::size_t k = 0; k < places.size(); ++k) {
    for (const std::uint32_t column : of_cohorts[k + 1]) {
      const auto [known, is_new] = place_of.emplace(column, columns.size());
      if (is_new) columns.push_back(column);
      places[k].push_back(known->second);
    }
  }
}

bool SharedBlock::wants(const io::Variant& variant) {
  waiting_.clear();
  for (std::size_t k = sinks_.size(); k-- > 0;) {
    if (sinks_[k]->wants(variant)) waiting_.push_back(k);
  }
  return !waiting_.empty();
}

bool SharedBlock::take_packed(const io::Variant& variant, const io::HardCalls& calls) {
  std::erase_if(waiting_, [&](std::size_t k) { return sinks_[k]->take_packed(variant, calls); });
  return waiting_.empty();
}

// A sink may change its dosages, so only the last to be served gets the reader's own.
void SharedBlock::take(const io::Variant& variant, const io::Calls& calls) {
  for (const std::size_t k : waiting_) {
    if (k == 0) {
      const std::size_t n = shared_.n_first;
      return sinks_[0]->take(
          variant, {calls.dosages.first(n), calls.ploidy.first(calls.ploidy.empty() ? 0 : n), calls.ploidy_hidden});
    }
    const std::vector<std::uint32_t>& places = shared_.places[k - 1];
    dosages_.resize(places.size());
    ploidy_.resize(calls.ploidy.empty() ? 0 : places.size());
    for (std::size_t i = 0; i < dosages_.size(); ++i) dosages_[i] = calls.dosages[places[i]];
    for (std::size_t i = 0; i < ploidy_.size(); ++i) ploidy_[i] = calls.ploidy[places[i]];
    sinks_[k]->take(variant, {dosages_, ploidy_, calls.ploidy_hidden});
  }
}

void SharedBlock::skip(const io::Variant& variant, io::Untestable reason) {
  for (const std::size_t k : waiting_) sinks_[k]->skip(variant, reason);
}

}  // namespace composcan::engine
