#include "stats/blas_buffers.h"

#include <algorithm>
#include <new>
#include <vector>

#include <malloc.h>

#include "support/parallel.h"
#include "support/resources.h"

extern "C" {
void* blas_memory_alloc(int position);
void blas_memory_free(void* buffer);
}

namespace composcan::stats {

// Each product in progress borrows a buffer of 128 MB from a pool. If OpenBLAS cannot map a new one, it tries for ever
// (its issue 5289), so the pool is filled while there is known to be room.
void reserve_blas_buffers(Log& log) {
  constexpr double kBytesPerThread = 140 << 20;  // with its stack
  constexpr double kBytesPerArena = 1 << 30;     // malloc maps 64 MB for each of its arenas
  constexpr int kLargestPool = 128;
  const std::optional<double> room = address_space_left();
  if (!room) return;
  if (*room < kBytesPerThread) throw std::bad_alloc();
  mallopt(M_ARENA_MAX, 1 + static_cast<int>(std::min(*room / kBytesPerArena, 1e3)));
  const auto affordable = static_cast<int>(std::clamp<double>(*room / 2 / kBytesPerThread, 1, kLargestPool));
  if (const int threads = (affordable + 1) / 2; threads < thread_count()) {
    log.note("using {} of {} threads, to stay within ulimit -v", threads, thread_count());
    set_thread_count(threads);
  }
  std::vector<void*> buffers(2 * thread_count() - 1);  // see with_all_threads()
  std::ranges::generate(buffers, [] { return blas_memory_alloc(0); });
  std::ranges::for_each(buffers, blas_memory_free);
}

}  // namespace composcan::stats
