#include "stats/scan/variant_batch.h"

#include <algorithm>

#include "stats/scan/permutation_moments.h"

namespace composcan::stats {

SampleSpace::SampleSpace(Matrix orthonormal_basis)
    : basis(std::move(orthonormal_basis)),
      n(basis.rows()),
      n_padded(padded(n)),
      narrow_basis(basis.cast<float>()),
      packed_basis(basis),
      network(sorting_network(n)) {}

VariantBatch::VariantBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops)
    : space_(space),
      loops_(loops),
      capacity_(n_groups * kLanes),
      rows_(capacity_ * space.n_padded),
      centres_(capacity_),
      dosages_(n_groups * space.n_padded),
      residuals_(dosages_.size()),
      squares_(n_groups),
      residual_squares_(n_groups),
      fourth_powers_(n_groups),
      gap_sums_(capacity_),
      shapes_(capacity_),
      has_shape_(capacity_),
      unit_residual_(space.n),
      totals_(n_groups) {}

std::size_t VariantBatch::groups_for(std::size_t n_samples) { return n_samples <= 1000 ? 2 : 4; }

void VariantBatch::add(std::span<const float> dosages, float centre) {
  centres_[size_] = centre;
  float* row = &rows_[size_++ * space_.n_padded];
  if (std::isnan(centre)) {
    std::ranges::copy(dosages, row);
  } else {
    loops_.centre(dosages.data(), space_.n, centre, row);
  }
}

void VariantBatch::add_from(const VariantBatch& other, std::size_t variant) {
  add(other.row(variant), 0);
  centres_[size_ - 1] = other.centres_[variant];
}

// With shares c of the genotypes 0, 1 and 2, the mean gap is (c0 - c2) g + c1 |g - 1| + 2 c2.
void VariantBatch::mean_gaps(std::size_t variant, Eigen::VectorXf& out) const {
  const Eigen::Map<const Eigen::ArrayXf> centred(row(variant).data(), static_cast<Index>(space_.n));
  const float above_one = centres_[variant] - 1;
  out = (centred + above_one).abs();
  const float homozygous = out.mean();
  out = (1 - homozygous) * (out.array() - homozygous) - above_one * centred;
}

void VariantBatch::clear() {
  size_ = 0;
  done_.reset();
  has_shape_.assign(capacity_, false);
}

void VariantBatch::assign_products(const PackedColumns& m, VariantBatch& other) {
  clear();
  size_ = other.size_;
  for (std::size_t group = 0; group < n_groups(); ++group) {
    m.project(loops_, other.residuals(group), 1, coefficients_);
    for (std::size_t i = 0; i < space_.n; ++i)
      std::ranges::transform(coefficients_[i].of, dosages_[group * space_.n_padded + i].of,
                             [](double x) { return static_cast<float>(x); });
  }
  done_[kDosages] = true;
}

void VariantBatch::transpose() {
  const std::size_t n = space_.n_padded;
  for (std::size_t group = 0; group < n_groups(); ++group)
    loops_.transpose(&rows_[group * kLanes * n], n, &dosages_[group * n]);
}

void VariantBatch::regress() {
  const PackedColumns& basis = space_.packed_basis;
  for (std::size_t group = 0; group < n_groups(); ++group) {
    basis.project(loops_, dosages(group), 1, coefficients_);
    loops_.subtract(basis.data(), basis.n_panels(), space_.n_padded, coefficients_.data(), dosages(group),
                    &residuals_[group * space_.n_padded], &squares_[group], &residual_squares_[group]);
  }
}

Vector VariantBatch::residual(std::size_t variant) {
  const LaneRow* group = residuals(variant / kLanes);
  return Vector::NullaryExpr(static_cast<Index>(space_.n),
                             [&](Index i) { return double{group[i].of[variant % kLanes]}; });
}

const ResidualShape& VariantBatch::shape(std::size_t variant) {
  ResidualShape& shape = shapes_[variant];
  if (has_shape_[variant]) return shape;
  has_shape_[variant] = true;
  Eigen::ArrayXf& r = unit_residual_;
  const auto scale = static_cast<float>(1 / std::sqrt(residual_squares(variant)));
  const LaneRow* group = residuals(variant / kLanes);
  for (Index i = 0; i < r.size(); ++i) r[i] = group[i].of[variant % kLanes] * scale;
  shape.cubes = r.cube().sum();
  r *= r;
  shape.fourth_powers = r.square().sum();
  if (space_.basis.cols() == 1) return shape;
  shape.variances.noalias() = space_.narrow_basis * (space_.narrow_basis.transpose() * r.matrix());
  shape.variances = shape.variances.cwiseMax(0);
  shape.variances /= shape.variances.mean();
  return shape;
}

void VariantBatch::square() {
  squared_residuals_.resize(residuals_.size());
  for (std::size_t group = 0; group < n_groups(); ++group)
    loops_.square(residuals(group), space_.n_padded, &squared_residuals_[group * space_.n_padded],
                  &fourth_powers_[group]);
}

void VariantBatch::correlate() {
  const std::size_t width = space_.traits.width();
  space_.traits.project(loops_, residuals(), n_groups(), correlations_);
  inverse_lengths_.resize(correlations_.size());
  for (std::size_t group = 0; group < n_groups(); ++group) {
    if (space_.variances_of_trait.empty()) {
      loops_.normalise(&residual_squares_[group], width, &correlations_[group * width],
                       &inverse_lengths_[group * width]);
    } else {
      correlate_whitened(group);
    }
  }
}

// The sum of r^2 / v must be each variant's own: one constant for all is far too liberal in large families.
void VariantBatch::correlate_whitened(std::size_t group) {
  space_.rotation.project(loops_, residuals(group), 1, coefficients_);
  scratch_rows_.resize(space_.n_padded);
  const std::size_t count = padded(space_.n - space_.basis.cols());
  coefficients_.resize(count);
  for (std::size_t k = 0; k < count; ++k) {
#pragma omp simd
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      scratch_rows_[k].of[lane] = static_cast<float>(coefficients_[k].of[lane] * coefficients_[k].of[lane]);
  }
  space_.inverse_variances.project(loops_, scratch_rows_.data(), 1, coefficients_);
  for (std::size_t trait = 0, place = group * space_.traits.width(); trait < space_.variances_of_trait.size();
       ++trait, ++place)
    loops_.normalise(&coefficients_[space_.variances_of_trait[trait]], 1, &correlations_[place],
                     &inverse_lengths_[place]);
}

void VariantBatch::sum_gaps() {
  keys_.resize(space_.n);
  scratch_rows_.resize(space_.n_padded);
  for (std::size_t group = 0; group < n_groups(); ++group) {
    loops_.sort(space_.network.data(), space_.network.size(), dosages(group), space_.n, keys_.data(),
                scratch_rows_.data());
    loops_.gap_sums(scratch_rows_.data(), nullptr, space_.n, &gap_sums_[group * kLanes]);
  }
  for (std::size_t variant = 0; variant < size_; ++variant)
    gap_sums_[variant] = centred(gap_sums_[variant], static_cast<double>(space_.n));
}

}  // namespace composcan::stats
