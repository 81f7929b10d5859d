#pragma once

// Does the genotype move the average composition? q = r' K r / r' r for the residual r of the dosages on the
// covariates. It is PERMANOVA's pseudo-F test, and kernel distance correlation with a linear genotype kernel.

#include "stats/scan/distance_test.h"
#include "stats/scan/ratio_tail.h"

namespace composcan::stats {

// K becomes R W K W R with W = diag(e - mean e): the kernel of an interaction with the covariate e.
void weigh_by_covariate(Matrix& kernel, const Vector& e, const Matrix& basis);

// K's eigenvalues on the space of residuals, without the zeros that belong to the covariates.
[[nodiscard]] Spectrum residual_spectrum(const Matrix& kernel, Index covariate_rank);

// The same for a large K, from its leading eigenvalues. The rest, which are small and many, become two repeated values
// with their count and their first three power sums, which K's traces give.
[[nodiscard]] Spectrum trace_matched_spectrum(const Matrix& kernel, const Vector& leading,
                                              const PairSums& its_guard_sums, Index covariate_rank);

// Of -K with its diagonal set to 0, for the guard. The kernel comes back as it was.
[[nodiscard]] PairSums guard_sums(Matrix& kernel);

// Below this p the guard is computed, and a screened variant is computed exactly.
inline constexpr double kNotableP = 0.01;

class KernelTest {
 public:
  KernelTest(const Matrix& kernel, const Spectrum& spectrum, const PairSums& its_guard_sums);

  // q / tr K and its p for each variant. The batch has its residuals.
  void test(VariantBatch& batch, std::span<TestResult> results) const;

  // The p that q would have if the residuals were normal. The guard can only raise it.
  [[nodiscard]] TestResult unguarded_result(double q) const { return {q / trace_, tail_.log_p(q)}; }

 private:
  [[nodiscard]] double guard_log_p(double q, const Vector& residual) const;

  std::vector<float> triangle_;
  double trace_;
  RatioTail tail_;
  PermutationMoments guard_;
};

}  // namespace composcan::stats
