#pragma once

#include "support/log.h"

namespace composcan::stats {

// Under ulimit -v, maps now all the memory that OpenBLAS will ask for. Call it after setting the number of threads,
// which it may lower. Throws std::bad_alloc if there is no room for one.
void reserve_blas_buffers(Log& log);

}  // namespace composcan::stats
