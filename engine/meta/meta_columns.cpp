#include "engine/meta/meta_columns.h"

#include <algorithm>

#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

std::string_view stem_of(const std::string& name) { return std::string_view(name).substr(0, name.find('.')); }

// The log-ratios of --tests cell-types are left out, as each study may have had another reference type.
bool is_pooled(const ResultColumn& column) {
  constexpr std::array<std::string_view, 14> kStems{
      "distance_z", "distance_p", "kernel_r2", "kernel_p", "interaction_p", "spread_beta", "spread_se",
      "spread_p",   "profile_p",  "lineage_p", "lineage",  "effect",        "effect_se",   "effect_p"};
  return std::ranges::count(kStems, stem_of(column.name)) > 0;
}

std::size_t own_column(const io::Results& study, std::string_view name) {
  const auto found = std::ranges::find(study.columns(), name, &ResultColumn::name);
  return found == study.columns().end() ? MetaColumns::kAbsent : found - study.columns().begin();
}

void require_effects(const io::Results& study) {
  if (std::ranges::none_of(study.columns(), io::is_lineage_effect))
    throw Error("{}: it has no signed effects, which a meta-analysis needs. Scan again with --effects.", study.name());
  for (const ResultColumn& column : study.columns()) {
    if (!is_pooled(column) || column.kind == ColumnKind::other || column.kind == ColumnKind::label) continue;
    const bool of_effect = column.name.starts_with("effect") || column.name.starts_with("spread_");
    const auto is_sibling = [&](const ResultColumn& other) {
      return other.name[0] == column.name[0] && other.trait == column.trait && is_pooled(other);
    };
    if (of_effect && std::ranges::count_if(study.columns(), is_sibling) != 3)
      throw Error(
          "{}: the column {} lacks its slope, standard error or p-value. Write the file again with composcan merge.",
          study.name(), io::in_quotes(column.name));
  }
}

}  // namespace

std::size_t MetaColumns::place_of(const std::string& name, std::size_t n_studies) {
  const std::size_t place = std::ranges::find(columns, name, &ResultColumn::name) - columns.begin();
  if (place < columns.size()) return place;
  columns.push_back(io::column_from_name(name));
  sources.emplace_back(n_studies, kAbsent);
  return place;
}

MetaColumns::MetaColumns(const std::vector<std::unique_ptr<io::Results>>& studies, Log& log) {
  for (const auto& study : studies) {
    require_effects(*study);
    lineage_inflation.push_back(own_column(*study, "lineage_inflation"));
    profile_inflation.push_back(own_column(*study, "profile_inflation"));
  }
  for (const bool effects : {false, true}) {
    for (std::size_t s = 0; s < studies.size(); ++s) {
      for (std::size_t c = io::kLeadingColumns.size(); c < studies[s]->columns().size(); ++c) {
        const ResultColumn& own = studies[s]->columns()[c];
        if (!is_pooled(own) || own.name.starts_with("effect") != effects) continue;
        const std::size_t place = place_of(own.name, studies.size());
        sources[place][s] = c;
      }
    }
    lineage_p = place_of("lineage_p", studies.size());
    lineage = place_of("lineage", studies.size());
  }
  classify();

  for (std::size_t s = 0; s < studies.size(); ++s) {
    std::vector<std::string> alone;
    std::size_t n_shared = 0;
    for (const Trait& trait : lineages) {
      if (sources[trait.slope][s] == kAbsent) continue;
      if (std::ranges::count(sources[trait.slope], kAbsent) + 1 < std::ssize(studies)) {
        ++n_shared;
      } else {
        alone.push_back(columns[trait.slope].trait);
      }
    }
    if (n_shared == 0)
      throw Error(
          "{}: no other study has any of its cell types, such as {}. Give them the same names with --cell-map, and "
          "scan again.",
          studies[s]->name(), io::listed(alone, 3));
    if (!alone.empty()) log.note("{}: no other study has {}", studies[s]->name(), io::listed(alone));
  }
}

void MetaColumns::classify() {
  const auto find = [this](const std::string& name) -> std::size_t {
    return std::ranges::find(columns, name, &ResultColumn::name) - columns.begin();
  };
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const std::string_view stem = stem_of(columns[c].name);
    const std::string suffix = columns[c].name.substr(stem.size());
    if (stem == "effect") lineages.push_back({c, find("effect_se" + suffix), find("effect_p" + suffix)});
    if (stem == "spread_beta") spreads.push_back({c, find("spread_se" + suffix), find("spread_p" + suffix)});
    if (stem == "distance_p" || stem == "kernel_p" || stem == "interaction_p") unsigned_p.push_back(c);
    if (stem == "distance_z") z_scores.push_back(c);
    if (stem == "kernel_r2") shares.push_back(c);
    if (stem == "profile_p") profile_p = c;
    if (columns[c].kind != ColumnKind::p_value || stem == "effect_p" || stem == "interaction_p") continue;
    const auto of_its_kind =
        std::ranges::count_if(columns, [&](const ResultColumn& other) { return stem_of(other.name) == stem; });
    parts.push_back({c, 1 / static_cast<double>(of_its_kind)});
  }
}

std::vector<std::string> MetaColumns::header() const {
  std::vector<std::string> names(io::kLeadingColumns.begin(), io::kLeadingColumns.end());
  names.insert(names.end(), {"p_value", "neg_log_10_p_value"});
  std::ranges::copy(io::names_of(columns), std::back_inserter(names));
  names.insert(names.end(), {"n_studies", "direction", "heterogeneity_p"});
  for (const Trait& spread : spreads)
    names.push_back("spread_heterogeneity_p" + columns[spread.p].name.substr(stem_of(columns[spread.p].name).size()));
  return names;
}

}  // namespace composcan::engine
