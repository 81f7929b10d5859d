#include "io/results/row.h"

namespace composcan::io {

bool RowKey::has_names_of(const Variant& record, std::string_view record_id) const {
  // A table has spaces for control characters.
  const auto same = [](std::string_view own, std::string_view other) {
    return own == other || as_cell(own) == as_cell(other);
  };
  return position == record.position && same(effect_allele, record.effect_allele) &&
         same(other_allele, record.other_allele) && same(id, record_id);
}

bool Row::assign(std::string_view line, std::size_t n_columns) {
  split(line, '\t', cells_);
  const auto position = cells_.size() == n_columns ? parse_exactly<std::uint32_t>(cells_[kPosition]) : std::nullopt;
  position_ = position.value_or(0);
  return position.has_value();
}

Row Row::kept() const {
  Row copy;
  copy.own_line_ = std::make_shared<std::string>(line());
  static_cast<void>(copy.assign(*copy.own_line_, cells_.size()));
  return copy;
}

RowKey Row::key() const {
  return {text(kChromosome), position_, text(kEffectAllele), text(kOtherAllele), text(kVariantId), number(kFrequency)};
}

}  // namespace composcan::io
