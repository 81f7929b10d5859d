#pragma once

#include <cstdint>
#include <string>

namespace composcan {

// A p-value is computed as its natural logarithm, and a label as an index among the column's labels.
enum class ColumnKind : std::uint8_t { other, p_value, slope, standard_error, label, z_score, share };

// How a meta-analysis pools a test's columns.
enum class Pooling : std::uint8_t {
  none,
  // A slope, with its standard error and p-value, by inverse variance. Any other p-value, a z-score or a share, with
  // weights from the sample sizes.
  by_kind,
  lineage_effect,  // by inverse variance, and the next two are computed from the pooled effects
  lineages,
  profile
};

// What a small p-value shows, if it shows one thing alone. A joint test finds a main effect or an interaction.
enum class Finds : std::uint8_t { unspecified, shift, spread, interaction, joint };

// A column of a scan's table. A run stores this, and readers of its rows go by it and not by the name.
struct ResultColumn {
  std::string name;
  ColumnKind kind = ColumnKind::other;
  std::string trait;  // ties together a slope, its standard error and its p-value, or a label and its p-value
  std::string test;   // empty for the columns of the variant, and for p_value
  double weight = 0;  // of its test in p_value, if it is one of the p-values that share that weight
  Pooling pooling = Pooling::none;
  Finds finds = Finds::unspecified;

  [[nodiscard]] bool is_lineage_effect() const {
    return kind == ColumnKind::slope && pooling == Pooling::lineage_effect;
  }

  bool operator==(const ResultColumn&) const = default;
};

}  // namespace composcan
