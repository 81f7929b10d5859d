#pragma once

// A file named *_per_isa.cpp is compiled once for each instruction set, and defines compiled_for() of its table of
// functions. Nothing else in it may have external linkage, and it must call no inline function of a header: the linker
// could pick that copy for code that has to run on any CPU.

#include "support/instruction_set.h"

namespace composcan::stats {

template <class Table, InstructionSet kSet>
[[nodiscard]] const Table& compiled_for();

template <class Table>
[[nodiscard]] const Table& loops_for([[maybe_unused]] InstructionSet set = instruction_set()) {
#if defined(__x86_64__)
  if (set == InstructionSet::avx512) return compiled_for<Table, InstructionSet::avx512>();
  if (set == InstructionSet::avx2) return compiled_for<Table, InstructionSet::avx2>();
#endif
  return compiled_for<Table, InstructionSet::portable>();
}

}  // namespace composcan::stats
