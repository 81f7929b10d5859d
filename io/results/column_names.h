#pragma once

#include <string_view>
#include <vector>

#include "support/result_column.h"

namespace composcan::io {

// The last column of a scan. It describes the genotypes, and is no test's p-value.
inline constexpr const char* kHweColumn = "hwe_p";

// For a table that has only the names of its columns: a merged file, or a shard of format version 1.
[[nodiscard]] ResultColumn column_from_name(std::string_view name);

// Whether it is a slope of --effects.
[[nodiscard]] inline bool is_lineage_effect(const ResultColumn& column) { return column.name.starts_with("effect."); }

[[nodiscard]] std::vector<std::string> names_of(const std::vector<ResultColumn>& columns);

}  // namespace composcan::io
