#pragma once

#include "engine/loci/hits.h"

namespace composcan::engine {

// Says which test found a hit of one stratum, what kind it is, and which cell types it moves.
class HitAnatomy {
 public:
  // The tests, the results and the cohort must outlive it.
  HitAnatomy(const stats::TestSuite& tests, const io::Results& results, std::string column, const ScanCohort& cohort);

  // Any thread may call it.
  void describe(Hit& hit, const Vector& centred_dosages) const;

 private:
  [[nodiscard]] const Matrix& kernel(std::size_t source) const;

  const stats::TestSuite& tests_;
  const io::Results& results_;
  std::string column_;
  const ScanCohort& cohort_;
  std::function<Vector(const Vector&)> t_of_types_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, Matrix> kernels_;
};

}  // namespace composcan::engine
