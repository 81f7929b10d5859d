#include "io/results/column_names.h"

#include <algorithm>
#include <array>

#include "io/text.h"

namespace composcan::io {
namespace {

using Spelling = std::pair<std::string_view, ColumnKind>;

// STEM.TRAIT
constexpr std::array<Spelling, 7> kStems{{{"p_value", ColumnKind::p_value},
                                          {"beta", ColumnKind::slope},
                                          {"se", ColumnKind::standard_error},
                                          {"p", ColumnKind::p_value},
                                          {"effect", ColumnKind::slope},
                                          {"effect_se", ColumnKind::standard_error},
                                          {"effect_p", ColumnKind::p_value}}};

// TRAIT_ENDING, or TRAIT_ENDING.DISTANCE
constexpr std::array<Spelling, 3> kEndings{
    {{"_beta", ColumnKind::slope}, {"_se", ColumnKind::standard_error}, {"_p", ColumnKind::p_value}}};

}  // namespace

ResultColumn column_from_name(std::string_view name) {
  if (name == kHweColumn) return {kHweColumn};
  std::string_view suffix = name;
  const std::string_view stem = take_field(suffix, '.');
  for (const auto& [spelling, kind] : kStems) {
    if (stem == spelling) return {std::string(name), kind, std::string(suffix)};
  }
  const std::string trait_suffix(name.substr(stem.size()));
  for (const auto& [ending, kind] : kEndings) {
    if (stem.ends_with(ending))
      return {std::string(name), kind, std::string(stem.substr(0, stem.size() - ending.size())) + trait_suffix};
  }
  return name == "lineage" ? ResultColumn{"lineage", ColumnKind::label, "lineage"} : ResultColumn{std::string(name)};
}

std::vector<std::string> names_of(const std::vector<ResultColumn>& columns) {
  std::vector<std::string> names;
  std::ranges::transform(columns, std::back_inserter(names), &ResultColumn::name);
  return names;
}

}  // namespace composcan::io
