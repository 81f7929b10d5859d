#include "engine/scan/stratum.h"

#include "support/parallel.h"

namespace composcan::engine {

std::shared_ptr<const stats::TestSuite> Stratum::tests() const {
  const std::scoped_lock lock(building_);
  const auto build = [this] { tests_ = std::make_shared<stats::TestSuite>(*traits_, plan_); };
  if (!tests_) stopwatch_.time([&] { with_all_threads(build); });
  return tests_;
}

}  // namespace composcan::engine
