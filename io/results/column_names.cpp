#include "io/results/column_names.h"

#include <algorithm>
#include <array>

#include "io/text.h"

namespace composcan::io {
namespace {

// A name is STEM or STEM.SUFFIX. An unknown stem may be a user's own column, so its ending gives it a kind, but no
// test and no weight.
constexpr std::array<std::pair<std::string_view, ColumnKind>, 5> kEndings{{{"_beta", ColumnKind::slope},
                                                                           {"_se", ColumnKind::standard_error},
                                                                           {"_p", ColumnKind::p_value},
                                                                           {"_z", ColumnKind::z_score},
                                                                           {"_r2", ColumnKind::share}}};

// The suffix is added to the trait.
const std::vector<ResultColumn> kStems{
    {kHweColumn},
    {"p_value", ColumnKind::p_value},

    {"distance_z", ColumnKind::z_score, "", "distance", 0, Pooling::by_kind},
    {"distance_p", ColumnKind::p_value, "", "distance", 1, Pooling::by_kind},
    {"kernel_r2", ColumnKind::share, "", "kernel", 0, Pooling::by_kind, Finds::shift},
    {"kernel_p", ColumnKind::p_value, "", "kernel", 1, Pooling::by_kind, Finds::shift},
    {"spread_beta", ColumnKind::slope, "spread", "spread", 0, Pooling::by_kind, Finds::spread},
    {"spread_se", ColumnKind::standard_error, "spread", "spread", 0, Pooling::by_kind, Finds::spread},
    {"spread_p", ColumnKind::p_value, "spread", "spread", 1, Pooling::by_kind, Finds::spread},
    {"interaction_p", ColumnKind::p_value, "", "interaction", 0, Pooling::by_kind, Finds::interaction},
    {"joint_p", ColumnKind::p_value, "", "interaction", 0, Pooling::none, Finds::joint},
    {"profile_p", ColumnKind::p_value, "", "profile", 1, Pooling::profile},
    {"lineage_p", ColumnKind::p_value, "lineage", "lineages", 1, Pooling::lineages, Finds::shift},
    {"lineage", ColumnKind::label, "lineage", "lineages", 0, Pooling::lineages, Finds::shift},
    {"beta", ColumnKind::slope, "", "cell-types", 0, Pooling::none, Finds::shift},
    {"se", ColumnKind::standard_error, "", "cell-types", 0, Pooling::none, Finds::shift},
    {"p", ColumnKind::p_value, "", "cell-types", 0, Pooling::none, Finds::shift},
    {"effect", ColumnKind::slope, "", "effects", 0, Pooling::lineage_effect},
    {"effect_se", ColumnKind::standard_error, "", "effects", 0, Pooling::lineage_effect},
    {"effect_p", ColumnKind::p_value, "", "effects", 0, Pooling::lineage_effect},
    {"standard_error", ColumnKind::standard_error, "survival", "survival"},
    {"hazard_ratio", ColumnKind::other, "", "survival"},
    {"beyond_composition_p", ColumnKind::p_value, "", "survival"}};

ResultColumn column_from_name(const std::string& name) {
  if (name == "beta") return {name, ColumnKind::slope, "survival", "survival"};
  std::string_view suffix = name;
  const std::string_view stem = take_field(suffix, '.');

  if (const auto known = std::ranges::find(kStems, stem, &ResultColumn::name); known != kStems.end()) {
    ResultColumn column = *known;
    column.name = name;
    column.trait += column.trait.empty() ? suffix : std::string_view(name).substr(stem.size());
    return column;
  }
  for (const auto& [ending, kind] : kEndings) {
    if (stem.ends_with(ending))
      return {name, kind, name.substr(0, stem.size() - ending.size()) + name.substr(stem.size())};
  }
  return {name};
}

}  // namespace

std::vector<ResultColumn> columns_from_names(const std::vector<std::string>& names) {
  std::vector<ResultColumn> columns;
  std::ranges::transform(names, std::back_inserter(columns), column_from_name);
  if (std::ranges::any_of(columns, &ResultColumn::weight)) return columns;
  // With no other test, p_value combines the cell types'.
  for (ResultColumn& column : columns)
    column.weight = column.kind == ColumnKind::p_value && column.test == "cell-types" ? 1 : 0;
  return columns;
}

std::vector<std::string> names_of(const std::vector<ResultColumn>& columns) {
  std::vector<std::string> names;
  std::ranges::transform(columns, std::back_inserter(names), &ResultColumn::name);
  return names;
}

}  // namespace composcan::io
