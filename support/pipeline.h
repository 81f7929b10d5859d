#pragma once

#include <functional>

namespace composcan {

// What is left to do with a block once the blocks before it are done.
using InOrder = std::function<void()>;

// One thread's part in a stream of blocks.
struct PipelineWorker {
  std::function<bool()> fetch;       // one thread at a time; false at the end
  std::function<InOrder()> process;  // all threads at once; the results run one at a time, in the order of fetching
};

// Runs a worker on each thread, with a bounded number of blocks in flight. The first failure in the stream's order is
// rethrown, after every block before it is done. Returns the seconds spent in the steps that run one at a time.
double run_pipeline(const std::function<PipelineWorker()>& make_worker);

}  // namespace composcan
