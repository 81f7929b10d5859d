#include "support/pipeline.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <optional>

#include "support/parallel.h"

namespace composcan {
namespace {

InOrder rethrow_later() {
  return [failure = std::current_exception()] { std::rethrow_exception(failure); };
}

class Pipeline {
 public:
  explicit Pipeline(std::size_t most_waiting) : most_waiting_(most_waiting) {}

  std::atomic<double> serial_seconds = 0;

  void work(const PipelineWorker& worker) {
    while (const auto block = fetch(worker)) {
      InOrder rest;
      try {
        rest = worker.process();
      } catch (...) {
        ended_ = true;
        rest = rethrow_later();
      }
      deliver(*block, std::move(rest));
    }
  }

 private:
  struct SerialStep {
    std::atomic<double>& seconds;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    ~SerialStep() { seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); }
  };

  std::optional<std::size_t> fetch(const PipelineWorker& worker) {
    const std::scoped_lock lock(fetching_);
    try {
      const SerialStep step{serial_seconds};
      if (!ended_ && worker.fetch()) return n_fetched_++;
      ended_ = true;
    } catch (...) {
      ended_ = true;
      deliver(n_fetched_++, rethrow_later());
    }
    return std::nullopt;
  }

  // Whoever brings the next block in order runs it, and all that wait behind it.
  void deliver(std::size_t block, InOrder rest) {
    std::unique_lock lock(delivering_);
    waiting_.emplace(block, std::move(rest));
    while (const auto next = waiting_.extract(n_done_)) {
      lock.unlock();
      try {
        const SerialStep step{serial_seconds};
        if (next.mapped()) next.mapped()();
      } catch (...) {
        lock.lock();
        ended_ = true;
        room_.notify_all();
        throw;
      }
      lock.lock();
      ++n_done_;
      room_.notify_all();
    }
    room_.wait(lock, [this] { return waiting_.size() < most_waiting_ || ended_; });
  }

  std::size_t most_waiting_;
  std::atomic<bool> ended_ = false;
  std::mutex fetching_;
  std::size_t n_fetched_ = 0;
  std::mutex delivering_;
  std::condition_variable room_;
  std::map<std::size_t, InOrder> waiting_;
  std::size_t n_done_ = 0;
};

}  // namespace

double run_pipeline(const std::function<PipelineWorker()>& make_worker) {
  Pipeline pipeline(2 * static_cast<std::size_t>(thread_count()));
  parallel_for(thread_count(), [&](std::ptrdiff_t) { pipeline.work(make_worker()); });
  return pipeline.serial_seconds;
}

}  // namespace composcan
