#pragma once

#include <string_view>
#include <vector>

#include "support/result_column.h"

namespace composcan::io {

// For a table that has only the names of its columns: a merged file, or a shard of format version 1.
[[nodiscard]] ResultColumn column_from_name(std::string_view name);

[[nodiscard]] std::vector<std::string> names_of(const std::vector<ResultColumn>& columns);

}  // namespace composcan::io
