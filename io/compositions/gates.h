#pragma once

// FlowJo's tables, whose columns are named like "Live/Lymph/T | Freq. of Parent (%)".

#include "io/compositions/composition_file.h"
#include "io/tables/table.h"

namespace composcan::io {

// Whether the column holds a gate's count or frequency.
[[nodiscard]] bool names_a_gate(std::string_view column);

// "T", of the name above.
[[nodiscard]] std::string_view last_gate(std::string_view column);

// All of FlowJo's columns but one for each gate that has no gate below it: its count, or else its frequency.
[[nodiscard]] std::vector<std::size_t> unused_gate_columns(const std::vector<std::string>& names);

// Frequencies of different parents are multiplied along their paths, with the table's other columns, until all are
// shares of one population. Gates that overlap are an error.
void put_gates_on_one_scale(CompositionFile& composition, const Table& table, bool were_listed, Log& log);

}  // namespace composcan::io
