#pragma once

// The columns of a clinical table that make an outcome.

#include "engine/samples/id_matching.h"
#include "io/tables/table.h"

namespace composcan::engine {

// What a 1, "true" or "yes" in a column of statuses stands for.
enum class OneMeans : std::uint8_t { event, censored };

// For each of the rows, whether the event happened. Nothing where that is missing.
[[nodiscard]] std::vector<std::optional<bool>> read_events(const io::Table& table, const io::Column& column,
                                                           const Rows& rows, OneMeans one_means);

// Follow-up starts at 0. An entry and an exit lie on another scale, such as age.
enum class TimeRole : std::uint8_t { follow_up, entry, exit };

// NaN where missing. Dates are refused, unless they are day numbers or years on a scale that has entry times.
[[nodiscard]] std::vector<double> read_times(const io::Table& table, const io::Column& column, const Rows& rows,
                                             TimeRole role);

// Gives times that differ only by round-off the earliest of their values, with the tolerance of R's coxph.
void join_near_ties(std::vector<double>& times, std::vector<double>& entries);

}  // namespace composcan::engine
