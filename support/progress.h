#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace composcan {

// A line on standard error with the rate and the time left: redrawn on a terminal, repeated now and then in a log.
// Any thread may advance it.
class Progress {
 public:
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // `share` of the job is done, or NaN if that is unknown. A resumed job's first share is its starting point.
  void advance(std::uint64_t variants, double share);

  [[nodiscard]] double seconds() const;

 private:
  std::mutex mutex_;
  std::string label_;
  bool terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t variants_ = 0;
  double first_share_ = -1;
  double first_seconds_ = 0;
  double shown_at_ = 0;
};

}  // namespace composcan
