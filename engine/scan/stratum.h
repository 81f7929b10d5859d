#pragma once

#include <memory>
#include <mutex>

#include "stats/scan/test_suite.h"
#include "support/stopwatch.h"

namespace composcan::engine {

// The variants that share a null model, such as those of X, where sex is a covariate. Any thread may use it.
class Stratum {
 public:
  // The plan and the stopwatch, which times the set-up, must outlive it.
  Stratum(std::shared_ptr<const stats::Traits> traits, const stats::TestPlan& plan, Stopwatch& stopwatch)
      : traits_(std::move(traits)), plan_(plan), stopwatch_(stopwatch) {}

  [[nodiscard]] const stats::Traits& traits() const { return *traits_; }

  // The first call sets them up, on all threads.
  [[nodiscard]] std::shared_ptr<const stats::TestSuite> tests() const;

 private:
  std::shared_ptr<const stats::Traits> traits_;
  const stats::TestPlan& plan_;
  Stopwatch& stopwatch_;
  mutable std::mutex building_;
  mutable std::shared_ptr<const stats::TestSuite> tests_;
};

}  // namespace composcan::engine
