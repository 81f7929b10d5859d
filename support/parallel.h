#pragma once

#include <cstddef>
#include <functional>

namespace composcan {

// 0 asks for the job's CPU allowance: the least of its affinity mask, its cgroup quota and the scheduler's variables.
void set_thread_count(int threads);
[[nodiscard]] int thread_count();

// Calls body(0) ... body(count - 1) on all threads, starting them in order. After a failure no further call starts,
// and the exception of the lowest index is rethrown, so that errors do not depend on the number of threads.
void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body);

// Lets the action's own parallel loops use all threads, even if it is called from within one. Only one action at a
// time gets them, so that fewer than twice the threads are ever at work.
void with_all_threads(const std::function<void()>& action);

}  // namespace composcan
