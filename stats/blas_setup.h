#pragma once

#include <string_view>

#include "support/instruction_set.h"
#include "support/log.h"

namespace composcan::stats {

// The kernels to use, by OpenBLAS's names. It picks them by the processor's model number, and takes a model that it
// does not know for a Pentium 4. A choice by the user stands.
[[nodiscard]] std::string_view kernels_for(InstructionSet processor, std::string_view picked, bool picked_by_user);

// The most threads of ours that OpenBLAS has buffers for, from its description of its build.
[[nodiscard]] int most_threads_for(std::string_view configuration);

// Call it before any product. It chooses the kernels, keeps OpenBLAS from using threads, and sets the number of ours
// (0 for the job's allowance), or as many as OpenBLAS and ulimit -v allow. Throws std::bad_alloc if that is none.
void set_up_blas(int threads, Log& log);

[[nodiscard]] std::string_view blas_kernels();

}  // namespace composcan::stats
