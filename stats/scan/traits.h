#pragma once

// What is known of the samples, in the forms that the tests of a variant take. It is the same for all variants that
// have the same covariates.

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "stats/design.h"
#include "stats/linear_algebra.h"
#include "stats/scan/distance_set.h"
#include "stats/scan/lineage_traits.h"
#include "stats/scan/pair_sums.h"

namespace composcan::stats {

// From this many samples on, a variant costs less at low rank, and a whole spectrum costs too much.
inline constexpr Index kLargeCohort = 1500;

// What a scan relates to the genotypes. The parts that no test needs may be empty.
struct Phenotypes {
  DistanceSet distances;
  LineageTraits lineages;
  NamedColumns log_ratios;
  std::optional<Vector> interaction;  // the interacting covariate, which is among the covariates too
};

// Gives what an earlier job computed for the same inputs under this name, or else computes it.
using Memo = std::function<Matrix(std::size_t source, const std::string& name, const std::function<Matrix()>& compute)>;

// Leading eigenpairs of one matrix.
using EigenpairSource = std::function<Eigensystem(Index count)>;

// Columns that are linear in others: unit_inputs x mixing.
struct Mixtures {
  Matrix unit_inputs;  // residuals of length 1
  Matrix mixing;

  // Each column as a multiple of itself.
  [[nodiscard]] static Mixtures of_columns(const Matrix& columns) {
    return {columns.colwise().normalized(), columns.colwise().norm().asDiagonal()};
  }

  [[nodiscard]] Matrix columns() const {
    return mixing.size() > 0 ? unit_inputs * mixing : Matrix(unit_inputs.rows(), 0);
  }
};

// Each part is computed when it is first asked for, by any thread. `source` counts the distinct distances.
class Traits {
 public:
  // The phenotypes must outlive it. The memo is used in a large cohort.
  Traits(const Phenotypes& phenotypes, std::vector<Covariate> covariates, Index n_samples, Memo memo = {});

  [[nodiscard]] const Phenotypes& phenotypes() const { return phenotypes_; }
  [[nodiscard]] const std::vector<Covariate>& covariates() const { return covariates_; }
  [[nodiscard]] const Matrix& basis() const { return basis_; }
  [[nodiscard]] bool large() const { return basis_.rows() >= kLargeCohort; }

  // The distance test's A, and K = R (-D^2 / 2) R. They are n x n, and so are computed anew for each call.
  [[nodiscard]] Matrix adjusted_distance(std::size_t source) const;
  [[nodiscard]] Matrix kernel(std::size_t source) const;

  // K's eigenvectors with positive eigenvalues, times the roots of those; the leading 64 at most.
  [[nodiscard]] const Matrix& axes(std::size_t source) const;

  // The row sums of the distance test's A.
  [[nodiscard]] const Vector& row_effects(std::size_t source) const;

  // The normal score of each sample's squared distance from its fitted centroid, K_ii / R_ii.
  [[nodiscard]] const Vector& spread(std::size_t source) const;

  // With U S V' the lineages' residuals scaled to length 1: U sqrt(S^2 / (S^2 + 0.1)), the leading 64 columns at most.
  // Without lineages, the normal scores of each distance's leading axes stand in for them.
  [[nodiscard]] const Mixtures& profile() const;

  // In a large cohort: K's leading eigenpairs by size, as many as a screen needs.
  [[nodiscard]] const Eigensystem& leading_eigenpairs(std::size_t source, const Matrix& its_kernel) const;

  // Both go through the memo, under the given name.
  [[nodiscard]] PairSums remembered_sums(std::size_t source, const std::string& name,
                                         const std::function<PairSums()>& compute) const;
  [[nodiscard]] EigenpairSource remembered_eigenpairs(std::size_t source, const std::string& name,
                                                      const Matrix& symmetric) const;

 private:
  [[nodiscard]] Matrix remembered(std::size_t source, const std::string& name,
                                  const std::function<Matrix()>& compute) const;
  [[nodiscard]] Matrix profile_inputs() const;
  void require_variation(std::size_t source, double size) const;

  template <class Value, class Compute>
  const Value& once(std::map<std::size_t, Value>& known, std::size_t source, Compute compute) const;

  const Phenotypes& phenotypes_;
  std::vector<Covariate> covariates_;
  Matrix basis_;
  Memo memo_;
  mutable std::recursive_mutex mutex_;
  mutable std::map<std::size_t, Eigensystem> leading_;
  mutable std::map<std::size_t, Matrix> axes_;
  mutable std::map<std::size_t, Vector> spreads_;
  mutable std::map<std::size_t, Vector> row_effects_;
  mutable std::map<std::size_t, Mixtures> profile_;
};

}  // namespace composcan::stats
