#pragma once

#include <chrono>
#include <mutex>

namespace composcan {

// Adds up the wall time during which at least one thread is within time().
class Stopwatch {
 public:
  template <class Action>
  void time(Action action) {
    change(1);
    action();
    change(-1);
  }

  [[nodiscard]] double seconds() const {
    const std::scoped_lock lock(mutex_);
    return seconds_;
  }

 private:
  void change(int step) {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (n_within_ > 0) seconds_ += std::chrono::duration<double>(now - last_change_).count();
    last_change_ = now;
    n_within_ += step;
  }

  mutable std::mutex mutex_;
  std::chrono::steady_clock::time_point last_change_;
  int n_within_ = 0;
  double seconds_ = 0;
};

}  // namespace composcan
