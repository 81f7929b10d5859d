#include "engine/scan/stratum.h"

#include <utility>

#include "support/parallel.h"

namespace composcan::engine {

std::shared_ptr<const stats::TestSuite> Stratum::tests() const {
  const std::scoped_lock lock(building_);
  std::shared_ptr<const stats::TestSuite> tests = tests_.lock();
  if (tests) return tests;
  const auto build = [&] {
    tests = std::make_shared<stats::TestSuite>(*traits_, commons_.plan,
                                               commons_.kinship.space(chromosome_, traits_->basis()));
  };
  commons_.setup_time.time([&] { with_all_threads(build); });
  tests_ = tests;
  // A second visit means that the file is not sorted, and that more visits will follow.
  if (std::exchange(was_built_, true)) kept_for_good_ = tests;
  const std::scoped_lock shared(commons_.mutex);
  commons_.newest.push_back(tests);
  if (commons_.newest.size() > 2) commons_.newest.pop_front();
  return tests;
}

}  // namespace composcan::engine
