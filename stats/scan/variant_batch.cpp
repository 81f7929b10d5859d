#include "stats/scan/variant_batch.h"

#include <algorithm>

#include "stats/scan/permutation_moments.h"

namespace composcan::stats {

SampleSpace::SampleSpace(Matrix orthonormal_basis)
    : basis(std::move(orthonormal_basis)),
      n(basis.rows()),
      n_padded(padded(n)),
      packed_basis(basis),
      network(sorting_network(n)) {}

VariantBatch::VariantBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops)
    : space_(space),
      loops_(loops),
      capacity_(n_groups * kLanes),
      rows_(capacity_ * space.n_padded),
      dosages_(n_groups * space.n_padded),
      residuals_(dosages_.size()),
      keys_(space.n),
      squares_(n_groups),
      residual_squares_(n_groups),
      gap_sums_(capacity_),
      totals_(n_groups) {}

std::size_t VariantBatch::groups_for(std::size_t n_samples) { return n_samples <= 1000 ? 1 : 4; }

void VariantBatch::add(std::span<const float> dosages, float centre) {
  loops_.centre(dosages.data(), space_.n, centre, &rows_[size_++ * space_.n_padded]);
}

void VariantBatch::transpose() {
  const std::size_t n = space_.n_padded;
  for (std::size_t group = 0; group < n_groups(); ++group)
    loops_.transpose(&rows_[group * kLanes * n], n, &dosages_[group * n]);
}

void VariantBatch::regress_on_covariates() {
  const PackedColumns& basis = space_.packed_basis;
  for (std::size_t group = 0; group < n_groups(); ++group) {
    basis.project(loops_, dosages(group), 1, projections_);
    loops_.subtract(basis.data(), basis.n_panels(), space_.n_padded, projections_.data(), dosages(group),
                    &residuals_[group * space_.n_padded], &squares_[group], &residual_squares_[group]);
  }
}

Vector VariantBatch::residual(std::size_t variant) const {
  const LaneRow* group = residuals(variant / kLanes);
  return Vector::NullaryExpr(static_cast<Index>(space_.n),
                             [&](Index i) { return double{group[i].of[variant % kLanes]}; });
}

// With less than this share of its variance left, a variant's residual is the rounding of its dosages.
bool VariantBatch::collinear(std::size_t variant) const {
  return !(residual_squares(variant) > 1e-4 * at(squares_, variant));
}

void VariantBatch::sum_gaps() {
  for (std::size_t group = 0; group < n_groups(); ++group) {
    LaneRow* sorted = &residuals_[group * space_.n_padded];
    loops_.sort(space_.network.data(), space_.network.size(), dosages(group), space_.n, keys_.data(), sorted);
    loops_.gap_sums(sorted, nullptr, space_.n, &gap_sums_[group * kLanes]);
  }
  for (std::size_t variant = 0; variant < size_; ++variant)
    gap_sums_[variant] = centred(gap_sums_[variant], static_cast<double>(space_.n));
}

}  // namespace composcan::stats
