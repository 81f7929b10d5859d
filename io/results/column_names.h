#pragma once

#include <string>
#include <vector>

#include "support/result_column.h"

namespace composcan::io {

// The last column of a scan. It describes the genotypes, and is no test's p-value.
inline constexpr const char* kHweColumn = "hwe_p";

// For a table that has only the names of its columns, such as a merged file on its own.
[[nodiscard]] std::vector<ResultColumn> columns_from_names(const std::vector<std::string>& names);

[[nodiscard]] std::vector<std::string> names_of(const std::vector<ResultColumn>& columns);

}  // namespace composcan::io
