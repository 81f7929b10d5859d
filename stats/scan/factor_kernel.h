#pragma once

#include "stats/scan/guards.h"

namespace composcan::stats {

// The kernel test for K = Y Y', at a cost that is linear in n: q = |Y' r|^2 / r' r, from the correlations of the
// dosages' residual r with the traits that Y mixes.
class FactorKernel {
 public:
  FactorKernel(NullModel& model, const Mixtures& factors);

  // q / tr K and its guarded p, for each variant. Both are NaN if there is no factor.
  void test(VariantBatch& batch, const std::function<void(std::size_t variant, TestResult)>& use) const;

  [[nodiscard]] Permuter permuter() const;

 private:
  const NullModel& model_;
  std::size_t first_trait_ = 0;
  double trace_ = 0;
  Matrix mixing_;
  Matrix factors_;
  std::optional<RatioTail> tail_;
  std::optional<KernelGuard> guard_;
};

}  // namespace composcan::stats
