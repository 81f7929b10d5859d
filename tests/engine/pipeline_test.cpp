#include "support/pipeline.h"

#include <numeric>
#include <thread>

#include "support/error.h"
#include "support/parallel.h"
#include "tests/support/fixtures.h"

namespace composcan::test {
namespace {

// Even blocks are slow, so that blocks finish out of order. Those from `first_bad` on fail.
void stream_blocks(int n_blocks, int first_bad, std::vector<int>& done) {
  set_thread_count(4);
  int next = 0;
  run_pipeline([&] {
    const auto own = std::make_shared<int>();
    const auto process = [&done, own, first_bad]() -> InOrder {
      std::this_thread::sleep_for(std::chrono::milliseconds(*own % 2 == 0 ? 2 : 0));
      if (*own >= first_bad) throw Error("block {}", *own);
      return [&done, block = *own] { done.push_back(block); };
    };
    return PipelineWorker{[&next, own, n_blocks] { return (*own = next++) < n_blocks; }, process};
  });
}

std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(Pipeline, DeliversEveryBlockInOrder) {
  std::vector<int> done;
  stream_blocks(60, 60, done);
  EXPECT_EQ(done, first_numbers(60));
}

TEST(Pipeline, ThrowsTheFirstFailureAfterAllBlocksBeforeIt) {
  std::vector<int> done;
  EXPECT_EQ(error_of([&] { stream_blocks(60, 20, done); }), "block 20");
  EXPECT_EQ(done, first_numbers(20));
}

}  // namespace
}  // namespace composcan::test
