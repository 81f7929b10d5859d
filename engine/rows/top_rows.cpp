#include "engine/rows/top_rows.h"

#include <algorithm>

#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {

std::string TopVariant::chromosome() const { return io::from_cell(fields[io::kChromosome]); }

bool TopVariant::has_names_of(const io::Variant& variant) const {
  return position == variant.position && fields[io::kEffectAllele] == io::as_cell(variant.effect_allele) &&
         fields[io::kOtherAllele] == io::as_cell(variant.other_allele) && id() == io::as_cell(variant_id(variant));
}

bool TopVariant::is(const io::Variant& variant, const Prepared& prepared) const {
  const double frequency = io::parse_exactly<double>(fields[io::kFrequency]).value_or(-1);
  return has_names_of(variant) && std::abs(frequency - allele_frequency(prepared.summary)) <= 1e-5;
}

TopRows::TopRows(const io::Results& results, const std::string& column, double threshold,
                 std::function<bool(const io::RowFields&)> wanted)
    : results_(results), column_(results.p_column(column)), threshold_(threshold), wanted_(std::move(wanted)) {}

io::RowCollector TopRows::collector() {
  static constexpr std::size_t kMostRows = 1'000'000;
  const auto add = [this](std::vector<TopVariant>& found, const io::RowFields& fields) {
    const std::string_view p = fields[column_];
    if (p == "NA" || (wanted_ ? !wanted_(fields) : io::parse_exactly<double>(p).value_or(0) > threshold_)) return;
    found.push_back({{fields.begin(), fields.end()}, results_.position(fields), io::parse_log_probability(p)});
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
