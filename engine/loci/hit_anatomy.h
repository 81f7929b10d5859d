#pragma once

#include <mutex>

#include "engine/loci/hits.h"

namespace composcan::engine {

// Says which test found a hit of one stratum, what kind it is, and which cell types it moves.
class HitAnatomy {
 public:
  // The tests, the results and the cohort must outlive it.
  HitAnatomy(const stats::TestSuite& tests, const io::Results& results, std::string column, const ScanCohort& cohort);

  // Any thread may call it.
  void describe(Hit& hit, const stats::HeldDosages& dosages) const;

 private:
  // For a run that lacked a test of shifts or of spread.
  [[nodiscard]] std::optional<bool> spread_by_further_tests(const stats::HeldDosages& dosages) const;

  const stats::NullModel& model_;
  const io::Results& results_;
  std::string column_;
  const ScanCohort& cohort_;
  std::function<Vector(const Vector&)> t_of_types_;
  mutable std::once_flag has_further_tests_;
  mutable std::optional<stats::TestSuite> further_tests_;
};

}  // namespace composcan::engine
