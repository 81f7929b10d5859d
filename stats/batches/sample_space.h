#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "stats/covariance/covariance.h"
#include "stats/loops/packed.h"
#include "stats/loops/row_table.h"

namespace composcan::stats {

// A variant's squared residuals as the covariates and ancestry fit them, scaled to mean 1. A batch gives one of the two
// forms, or neither if there is nothing to fit them on.
struct FittedVariances {
  Eigen::VectorXf by_sample;     // from a LaneBatch; floored at 0
  Eigen::VectorXf coefficients;  // from a CarrierBatch; on the covariates' basis

  [[nodiscard]] bool empty() const { return by_sample.size() == 0 && coefficients.size() == 0; }
};

// What every variant of a stratum meets: the covariates' span and the traits, laid out for one kind of batch.
struct SampleSpace {
  explicit SampleSpace(const Matrix& orthonormal_basis, bool for_carriers = false);

  // Lets the guards' variances follow these columns too. Call it before any guard is made.
  void set_ancestry(const Matrix& axes);
  // `directions` are residuals of length 1. Those in `with_gaps` may also be asked for in VariantBatch::gap_fit().
  void set_traits(const Matrix& directions, const std::vector<Index>& with_gaps);
  // With each trait's step of heritability. The covariance must outlive this.
  void set_covariance(const Covariance& covariance, const Steps& steps);

  // Those of a variant that varies alike in all samples.
  [[nodiscard]] FittedVariances even_variances() const;

  // The order in which to sort dosages.
  [[nodiscard]] const std::vector<Comparator>& network() const;

  Matrix basis;
  std::size_t n;
  std::size_t n_padded;
  bool by_carriers;
  Eigen::MatrixXf guard_basis;  // orthonormal: the basis, and then the axes of ancestry
  PackedColumns packed_basis;
  std::size_t width = 0;  // the number of traits, padded

  // For a LaneBatch.
  PackedColumns traits;
  // For a CarrierBatch: the basis Q without its intercept and then the traits, each trait's column in that table, and
  // the sums of Q_a Q_b Q_c.
  std::optional<RowTable> table;
  std::vector<Index> column_of_trait;
  Matrix basis_triples;

  // Under a mixed model: r' V^-1 r at the traits' distinct steps, and which of those is each trait's.
  LaneInformation information;
  std::vector<std::size_t> information_of_trait;
  std::span<const Index> related;
  PackedColumns related_basis;  // the basis at those samples, without its intercept

 private:
  mutable std::once_flag has_network_;
  mutable std::vector<Comparator> network_;
};

// Columns with a value for each sample, in the form that meets the fitted variances of a space's batches.
class VarianceWeights {
 public:
  VarianceWeights(const Matrix& columns, const SampleSpace& space);

  // The sum over samples of the column times the variances.
  [[nodiscard]] double sum(const FittedVariances& variances, Index column = 0) const {
    return (by_carriers_ ? variances.coefficients : variances.by_sample).dot(columns_.col(column));
  }

 private:
  bool by_carriers_;
  Eigen::MatrixXf columns_;
};

}  // namespace composcan::stats
