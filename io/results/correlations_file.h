#pragma once

// FILE.correlations goes with a merged file that has the columns of --effects. It is a square table of the
// correlations between those effects, which a meta-analysis needs for the profile test.

#include <filesystem>
#include <vector>

#include "support/result_column.h"

namespace composcan::io {

// Without correlations, it removes the file that an earlier table of this name had.
void write_correlations(const std::filesystem::path& table, const std::vector<ResultColumn>& columns,
                        const std::vector<double>& correlations);

// Empty if the table has no such file.
[[nodiscard]] std::vector<double> read_correlations(const std::filesystem::path& table,
                                                    const std::vector<ResultColumn>& columns);

}  // namespace composcan::io
