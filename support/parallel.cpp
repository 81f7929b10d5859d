#include "support/parallel.h"

#include <atomic>
#include <exception>
#include <mutex>

#include <omp.h>

#include "support/resources.h"

namespace composcan {

void set_thread_count(int threads) { omp_set_num_threads(threads > 0 ? threads : cpu_allowance()); }

int thread_count() { return omp_get_max_threads(); }

void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body) {
  std::atomic<std::ptrdiff_t> next = 0;
  std::mutex mutex;
  std::ptrdiff_t failed_index = count;
  std::exception_ptr failure;
#pragma omp parallel if (count > 1)
  for (std::ptrdiff_t index = next++; index < count; index = next++) {
    try {
      body(index);
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      if (index < failed_index) {
        failed_index = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace composcan
