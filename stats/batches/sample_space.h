#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "stats/covariance/covariance.h"
#include "stats/loops/packed.h"
#include "stats/loops/row_table.h"

namespace composcan::stats {

// What every variant of a stratum meets: the covariates' span and the traits, laid out for one kind of batch.
struct SampleSpace {
  explicit SampleSpace(const Matrix& orthonormal_basis, bool for_carriers = false);

  // Lets the guards' variances follow these columns too. Call it before any guard is made.
  void set_ancestry(const Matrix& axes);
  // `directions` are residuals of length 1. Those in `with_gaps` may also be asked for in VariantBatch::gap_fit().
  void set_traits(const Matrix& directions, const std::vector<Index>& with_gaps);
  // Under a mixed model, with each trait's step of heritability. The kinship must outlive this.
  void set_kinship(const KinshipSpace& relatives, const std::vector<Index>& steps);

  // In the form that ResidualShape::variances has, so that a dot product with those is a sum over the samples.
  [[nodiscard]] Eigen::MatrixXf like_variances(const Matrix& columns) const;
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

  // Under a mixed model: some columns of 1 / v along the kinship's eigenvectors, and which of those is each trait's.
  // With families they hold 1 / v - 1, for the related samples alone.
  const KinshipSpace* kinship = nullptr;
  PackedColumns inverse_variances;
  std::vector<std::size_t> variances_of_trait;
  PackedColumns rotation;       // the eigenvectors, without families
  PackedColumns related_basis;  // with them, the basis at the related samples, without its intercept

 private:
  mutable std::once_flag has_network_;
  mutable std::vector<Comparator> network_;
};

}  // namespace composcan::stats
