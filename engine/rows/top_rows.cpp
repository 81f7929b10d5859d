#include "engine/rows/top_rows.h"

#include <algorithm>

#include "engine/variants/variant_ids.h"
#include "support/error.h"

namespace composcan::engine {

bool is_record_of(const io::RowKey& key, const io::Variant& variant, const FilteredVariant& prepared) {
  return key.has_names_of(variant, variant_id(variant)) && key.has_frequency(allele_frequency(prepared.summary));
}

TopRows::TopRows(const io::Results& results, const std::string& column, double threshold,
                 std::function<bool(const io::Row&)> wanted)
    : results_(results), column_(results.p_column(column)), threshold_(threshold), wanted_(std::move(wanted)) {}

io::RowCollector TopRows::collector() {
  static constexpr std::size_t kMostRows = 1'000'000;
  const auto add = [this](std::vector<TopVariant>& found, const io::Row& row) {
    if (wanted_ ? !row.is_missing(column_) && wanted_(row) : row.p(column_) <= threshold_)
      found.push_back({row.kept(), row.key(), row.log_p(column_)});
  };
  return io::row_collector(std::vector<TopVariant>(), add, [this](std::vector<TopVariant>& found) {
    std::ranges::move(found, std::back_inserter(rows_));
    if (rows_.size() > kMostRows)
      throw Error("{}: over {} variants have p <= {}. Choose a smaller --p.", results_.name(), kMostRows, threshold_);
  });
}

std::vector<TopVariant> TopRows::best_first() && {
  std::ranges::stable_sort(rows_, {}, &TopVariant::log_p);
  return std::move(rows_);
}

}  // namespace composcan::engine
