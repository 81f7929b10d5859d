#include "engine/meta/meta_columns.h"

#include <algorithm>

#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

bool is_pooled(const ResultColumn& column) {
  if (column.kind == ColumnKind::label) return column.pooling == Pooling::lineages;
  return column.kind != ColumnKind::other && column.pooling != Pooling::none;
}

}  // namespace

std::size_t MetaColumns::place_of(const ResultColumn& column, std::size_t n_studies) {
  const std::size_t place = std::ranges::find(columns, column.name, &ResultColumn::name) - columns.begin();
  if (place < columns.size()) return place;
  columns.push_back(column);
  sources.emplace_back(n_studies, kAbsent);
  return place;
}

MetaColumns::MetaColumns(const std::vector<std::unique_ptr<io::Results>>& studies, Log& log) {
  for (const auto& study : studies) {
    if (std::ranges::none_of(study->columns(), &ResultColumn::is_lineage_effect))
      throw Error("{}: it has no signed effects, which a meta-analysis needs. Scan again with --effects.",
                  study->name());
    for (const ResultColumn& column : study->columns()) {
      if (column.kind == ColumnKind::p_value && column.test.empty() && column.name != "p_value")
        log.note("{}: the column {} is left out, as it is of no known test", study->name(), io::in_quotes(column.name));
    }
    lineage_inflation.push_back(study->find_column("lineage_inflation").value_or(kAbsent));
    profile_inflation.push_back(study->find_column("profile_inflation").value_or(kAbsent));
  }
  // The pooled effects give these two, whether or not a study has them.
  const std::vector<ResultColumn> of_effects = io::columns_from_names({"lineage_p", "lineage"});
  for (const bool effects : {false, true}) {
    for (std::size_t s = 0; s < studies.size(); ++s) {
      for (std::size_t c = 0; c < studies[s]->columns().size(); ++c) {
        const ResultColumn& own = studies[s]->columns()[c];
        if (!is_pooled(own) || (own.pooling == Pooling::lineage_effect) != effects) continue;
        const std::size_t place = place_of(own, studies.size());
        sources[place][s] = c;
      }
    }
    lineage_p = place_of(of_effects[0], studies.size());
    lineage = place_of(of_effects[1], studies.size());
  }
  classify(studies);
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

std::size_t MetaColumns::sibling(std::size_t column, ColumnKind kind) const {
  const ResultColumn& own = columns[column];
  const auto found = std::ranges::find_if(columns, [&](const ResultColumn& other) {
    return other.kind == kind && other.trait == own.trait && other.test == own.test;
  });
  return found == columns.end() || own.trait.empty() ? kAbsent : found - columns.begin();
}

void MetaColumns::classify(const std::vector<std::unique_ptr<io::Results>>& studies) {
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const ResultColumn& column = columns[c];
    const Trait trait{sibling(c, ColumnKind::slope), sibling(c, ColumnKind::standard_error),
                      sibling(c, ColumnKind::p_value)};
    const bool is_signed = trait.slope != kAbsent || trait.se != kAbsent || column.pooling == Pooling::lineage_effect;
    for (std::size_t s = 0; s < studies.size() && is_signed; ++s) {
      const auto has = [&](std::size_t place) { return place != kAbsent && sources[place][s] != kAbsent; };
      if (!has(c) || (has(trait.slope) && has(trait.se) && has(trait.p))) continue;
      throw Error(
          "{}: the column {} lacks its slope, standard error or p-value. Write the file again with composcan merge.",
          studies[s]->name(), io::in_quotes(column.name));
    }
    if (column.kind == ColumnKind::slope) (column.is_lineage_effect() ? lineages : other_slopes).push_back(trait);
    if (column.kind == ColumnKind::z_score) z_scores.push_back(c);
    if (column.kind == ColumnKind::share) shares.push_back(c);
    if (column.kind == ColumnKind::p_value && column.pooling == Pooling::by_kind && !is_signed) unsigned_p.push_back(c);
    if (column.pooling == Pooling::profile) profile_p = c;
    if (column.weight == 0) continue;
    const auto shares_weight = [&](const ResultColumn& other) { return other.weight > 0 && other.test == column.test; };
    parts.push_back({c, column.weight / static_cast<double>(std::ranges::count_if(columns, shares_weight))});
  }
}

std::vector<std::string> MetaColumns::header() const {
  std::vector<std::string> names(io::kLeadingColumns.begin(), io::kLeadingColumns.end());
  names.insert(names.end(), {"p_value", "neg_log_10_p_value"});
  std::ranges::copy(io::names_of(columns), std::back_inserter(names));
  names.insert(names.end(), {"n_studies", "direction", "heterogeneity_p"});
  for (const Trait& trait : other_slopes) {
    std::string name = columns[trait.p].trait;
    names.push_back(name.insert(std::min(name.find('.'), name.size()), "_heterogeneity_p"));
  }
  return names;
}

}  // namespace composcan::engine
