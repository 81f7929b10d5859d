#include "support/parallel.h"

#include <atomic>
#include <exception>
#include <future>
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

// OpenMP gives every thread that it did not start a team of its own.
void with_all_threads(const std::function<void()>& action) {
  static std::mutex second_team;
  const std::unique_lock lock(second_team, std::try_to_lock);
  if (!lock) return action();
  const auto run = [&action, threads = thread_count()] {
    set_thread_count(threads);
    action();
  };
  std::async(std::launch::async, run).get();
}

}  // namespace composcan
