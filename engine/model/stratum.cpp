#include "engine/model/stratum.h"

#include <array>
#include <atomic>
#include <utility>

#include "support/parallel.h"

namespace composcan::engine {
namespace {

// KinshipModel::load() has checked that there is memory for four decompositions at once.
std::mutex& turn_to_decompose() {
  static std::array<std::mutex, 4> turns;
  static std::atomic<std::size_t> next = 0;
  return turns[next++ % turns.size()];
}

}  // namespace

std::shared_ptr<const stats::TestSuite> Stratum::tests() const {
  const std::scoped_lock lock(building_);
  std::shared_ptr<const stats::TestSuite> tests = tests_.lock();
  if (tests) return tests;
  const auto turn = commons_.kinship.kind() == stats::Covariance::Kind::dense ? std::unique_lock(turn_to_decompose())
                                                                              : std::unique_lock<std::mutex>();
  const auto build = [&] {
    tests = std::make_shared<stats::TestSuite>(*traits_, commons_.plan,
                                               commons_.kinship.covariance(chromosome_, traits_->basis()));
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
