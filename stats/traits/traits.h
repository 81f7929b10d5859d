#pragma once

// What is known of the samples, in the forms that the tests of a variant take. It is the same for all variants that
// have the same covariates.

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "stats/design.h"
#include "stats/linear_algebra.h"
#include "stats/sample_sizes.h"
#include "stats/survival/partial_likelihood.h"
#include "stats/traits/distance_set.h"
#include "stats/traits/lineage_traits.h"

namespace composcan::stats {

inline constexpr double kProfileRidge = 0.1;

class NullCox;

// What a scan of survival tests.
struct SurvivalPhenotype {
  Outcomes outcomes;
  double fit_p = 0;  // below this p, a variant's model is fitted in full
  bool has_composition_scan = false;
  Matrix composition_traits;  // of that scan, with 0 for the samples that it lacks
};

// A composition whose lineages can be summed again.
struct TypeShares {
  Matrix proportions;  // samples by cell types
  // For each type and then each lineage, children first: the nearest lineage above it, or -1.
  std::vector<Index> parents;
};

// What a scan relates to the genotypes. The parts that no test needs may be empty.
struct Phenotypes {
  DistanceSet distances;
  LineageTraits lineages;
  NamedColumns log_ratios;
  std::optional<Vector> interaction;  // the interacting covariate, which is among the covariates too
  std::optional<TypeShares> shares;   // in which to undo a main effect, before that test
  std::optional<SurvivalPhenotype> survival;
  bool large = false;  // the tests are defined by traits, and every distance has anchors
};

// Columns that are linear in others: unit_inputs x mixing.
struct Mixtures {
  Matrix unit_inputs;  // residuals of length 1
  Matrix mixing;

  // Each column as a multiple of itself.
  [[nodiscard]] static Mixtures of_columns(const Matrix& columns);
  [[nodiscard]] Matrix columns() const;
};

// Each part is computed when it is first asked for, by any thread. `source` counts the distinct distances.
class Traits {
 public:
  // The phenotypes must outlive it.
  Traits(const Phenotypes& phenotypes, std::vector<Covariate> covariates, Index n_samples);

  [[nodiscard]] const Phenotypes& phenotypes() const { return phenotypes_; }
  [[nodiscard]] const std::vector<Covariate>& covariates() const { return covariates_; }
  [[nodiscard]] const Matrix& basis() const { return basis_; }

  // The distance test's A, and K = R (-D^2 / 2) R. They are n x n, and so are computed anew for each call.
  // A large cohort has neither.
  [[nodiscard]] Matrix adjusted_distance(std::size_t source) const;
  [[nodiscard]] Matrix kernel(std::size_t source) const;

  // K's eigenvectors with positive eigenvalues, times the roots of those; the leading 64 at most.
  [[nodiscard]] const Matrix& axes(std::size_t source) const;

  // A large cohort leaves out the last of them, which make 0.3% of the kernel statistic's variance.
  [[nodiscard]] Matrix tested_axes(std::size_t source) const;
  // The row sums of the distance test's A.
  [[nodiscard]] const Vector& row_effects(std::size_t source) const;

  [[nodiscard]] const Vector& kernel_diagonal(std::size_t source) const;
  // The normal score of each sample's squared distance from its fitted centroid, K_ii / R_ii.
  [[nodiscard]] const Vector& spread(std::size_t source) const;

  // With U S V' the lineages' residuals scaled to length 1: U sqrt(S^2 / (S^2 + 0.1)), the leading 64 columns at most.
  // Without lineages, the normal scores of each distance's leading axes stand in for them. In a scan of
  // survival, the martingale residuals do.
  [[nodiscard]] const Mixtures& profile() const;

  [[nodiscard]] const NullCox& null_cox() const;
  // K's leading eigenpairs by size, for a K whose whole spectrum would cost too much.
  [[nodiscard]] const Eigensystem& leading_eigenpairs(std::size_t source) const;

 private:
  [[nodiscard]] const DistanceSource& distances(std::size_t source) const {
    return phenotypes_.distances.sources()[source];
  }
  [[nodiscard]] Matrix profile_inputs() const;
  void require_variation(std::size_t source, double size) const;

  template <class Value, class Compute>
  const Value& once(std::map<std::size_t, Value>& known, std::size_t source, Compute compute) const;

  const Phenotypes& phenotypes_;
  std::vector<Covariate> covariates_;
  Matrix basis_;
  mutable std::recursive_mutex mutex_;
  mutable std::map<std::size_t, Eigensystem> leading_;
  mutable std::map<std::size_t, Matrix> axes_;
  mutable std::map<std::size_t, Vector> diagonals_;
  mutable std::map<std::size_t, Vector> spreads_;
  mutable std::map<std::size_t, Vector> row_effects_;
  mutable std::map<std::size_t, Mixtures> profile_;
  mutable std::map<std::size_t, std::shared_ptr<const NullCox>> null_cox_;
};

}  // namespace composcan::stats
