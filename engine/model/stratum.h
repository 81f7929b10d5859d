#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "engine/model/scan_kinship.h"
#include "stats/scan/test_suite.h"
#include "support/stopwatch.h"

namespace composcan::engine {

// What the strata of a scan share.
struct StratumCommons {
  StratumCommons(const stats::TestPlan& tests, const ScanKinship& relatives) : plan(tests), kinship(relatives) {}

  const stats::TestPlan& plan;
  const ScanKinship& kinship;
  Stopwatch setup_time;
  std::mutex mutex;
  std::deque<std::shared_ptr<const stats::TestSuite>> newest;  // kept for threads that have yet to reach them
};

// The variants that share a null model: those of X, where sex is a covariate, and under a mixed model those of each
// chromosome. Any thread may use it.
class Stratum {
 public:
  // `chromosome` is left out of the kinship, unless it is empty.
  Stratum(std::shared_ptr<const stats::Traits> traits, std::string chromosome, StratumCommons& commons)
      : traits_(std::move(traits)), chromosome_(std::move(chromosome)), commons_(commons) {}

  [[nodiscard]] const stats::Traits& traits() const { return *traits_; }

  // They are set up when needed, on all threads, and freed once the scan has moved on.
  [[nodiscard]] std::shared_ptr<const stats::TestSuite> tests() const;

 private:
  std::shared_ptr<const stats::Traits> traits_;
  std::string chromosome_;
  StratumCommons& commons_;
  mutable std::mutex building_;
  mutable std::weak_ptr<const stats::TestSuite> tests_;
  mutable std::shared_ptr<const stats::TestSuite> kept_for_good_;
  mutable bool was_built_ = false;
};

}  // namespace composcan::engine
