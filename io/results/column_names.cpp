#include "io/results/column_names.h"

#include <algorithm>

#include "io/text.h"

namespace composcan::io {

ResultColumn column_from_name(std::string_view name) {
  std::string_view suffix = name;
  const std::string_view stem = take_field(suffix, '.');
  if (stem == "beta") return {std::string(name), ColumnKind::slope, std::string(suffix)};
  if (stem == "se") return {std::string(name), ColumnKind::standard_error, std::string(suffix)};
  if (stem == "p") return {std::string(name), ColumnKind::p_value, std::string(suffix)};
  return {std::string(name), stem == "p_value" || stem.ends_with("_p") ? ColumnKind::p_value : ColumnKind::other};
}

std::vector<std::string> names_of(const std::vector<ResultColumn>& columns) {
  std::vector<std::string> names;
  std::ranges::transform(columns, std::back_inserter(names), &ResultColumn::name);
  return names;
}

}  // namespace composcan::io
