#pragma once

// A test's own p-value takes the samples for alike and their values for normal. Below 0.01 it is raised to the larger
// of two others: one from the exact moments over permutations, against zeros and outliers that meet a rare genotype,
// and one that lets the genotype's variance follow the covariates and ancestry, against a minority that differs in both
// allele frequencies and spread.

#include "stats/distributions/kernel_spectrum.h"
#include "stats/distributions/permutation_moments.h"
#include "stats/scan/variant_test.h"
#include "stats/tails.h"

namespace composcan::stats {

// For the t tests of single traits.
class TraitGuard {
 public:
  TraitGuard(const TraitBlock& traits, const SampleSpace& space);

  // `log_p` is the test's own, for this correlation. `tail` gives the same for any other.
  [[nodiscard]] double guarded(double log_p, double correlation, Index trait, const ResidualShape& residual,
                               const std::function<double(double)>& tail) const;

 private:
  double n_;
  VarianceWeights squares_;
  Vector cubes_;
  Vector fourth_powers_;
};

// For q = r' K r / r' r.
class KernelGuard {
 public:
  // K is Y Y' for the factors Y, longest first, and a rest that counts only through K's diagonal.
  KernelGuard(const Matrix& factors, const Vector& diagonal, const PairSums& its_guard_sums, const SampleSpace& space);

  [[nodiscard]] double guarded(double log_p, double q, VariantBatch& batch, std::size_t variant) const {
    return log_p < kLogNotableP ? guarded(log_p, q, batch.shape(variant)) : log_p;
  }

 private:
  [[nodiscard]] double guarded(double log_p, double q, const ResidualShape& residual) const;
  [[nodiscard]] Spectrum spectrum(const FittedVariances& variances, bool exact) const;

  double n_;
  Index n_factors_;
  Index n_influential_;
  // For variances by sample, Y itself; for their coefficients, Y' diag(Q_a) Y for each column a of the basis.
  Eigen::MatrixXf factors_;
  Eigen::MatrixXf grams_;
  VarianceWeights diagonal_;
  double trace_;
  double degrees_;
  PermutationMoments moments_;
  Spectrum rough_spectrum_;
  Spectrum exact_spectrum_;
};

}  // namespace composcan::stats
