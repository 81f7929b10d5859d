#pragma once

// FILE.correlations goes with a merged file that has the columns of --effects. It is a square table of the
// correlations between those effects, which a meta-analysis needs for the profile test. Comment lines follow, with
// a digest of each lineage's members, and with what the run stored about its other columns.

#include <filesystem>

#include "io/results/results.h"

namespace composcan::io {

// Without correlations, it removes the file that an earlier table of this name had.
void write_correlations(const std::filesystem::path& table, const std::vector<ResultColumn>& columns,
                        const std::vector<double>& correlations, const LineageMembers& members);

// Both are empty if the table has no such file.
[[nodiscard]] std::vector<double> read_correlations(const std::filesystem::path& table,
                                                    const std::vector<ResultColumn>& columns);
[[nodiscard]] LineageMembers read_lineage_members(const std::filesystem::path& table);

// Replaces those of the columns that the file describes.
[[nodiscard]] std::vector<ResultColumn> with_stored_columns(const std::filesystem::path& table,
                                                            std::vector<ResultColumn> columns);

}  // namespace composcan::io
