#include "stats/batches/variant_batch.h"

namespace composcan::stats {

VariantBatch::VariantBatch(const SampleSpace& space, std::size_t n_groups, const LaneLoops& loops)
    : space_(space),
      loops_(loops),
      centres_(n_groups * kLanes),
      squares_(n_groups),
      residual_squares_(n_groups),
      shapes_(centres_.size()),
      has_shape_(centres_.size()) {}

void VariantBatch::clear() {
  size_ = 0;
  has_residuals_ = has_correlations_ = false;
  has_shape_.assign(has_shape_.size(), false);
}

// With shares c of the genotypes 0, 1 and 2, the mean gap is (c0 - c2) g + c1 |g - 1| + 2 c2.
void VariantBatch::mean_gaps(std::size_t variant, Eigen::VectorXf& out) {
  const Eigen::Map<const Eigen::ArrayXf> centred(centred_dosages(variant).data(), static_cast<Index>(space_.n));
  const float above_one = centres_[variant] - 1;
  out = (centred + above_one).abs();
  const float homozygous = out.mean();
  out = (1 - homozygous) * (out.array() - homozygous) - above_one * centred;
}

const ResidualShape& VariantBatch::shape(std::size_t variant) {
  if (!has_shape_[variant]) measure(variant, shapes_[variant]);
  has_shape_[variant] = true;
  return shapes_[variant];
}

void VariantBatch::sum_powers(Eigen::ArrayXf& residual, ResidualShape& shape) {
  shape.cubes = residual.cube().sum();
  residual *= residual;
  shape.fourth_powers = residual.square().sum();
  shape.sixth_powers = residual.cube().sum();
}

// The sum of r^2 / v must be each variant's own: one constant for all is far too liberal in large families.
void VariantBatch::correlate() {
  need_residuals();
  multiply();
  inverse_lengths_.resize(correlations_.size());
  for (std::size_t group = 0; group < n_groups(); ++group) {
    LaneTotals* products = correlations_.data() + group * space_.width;
    LaneTotals* scales = inverse_lengths_.data() + group * space_.width;
    if (!space_.information) {
      loops_.normalise(&residual_squares_[group], space_.width, products, scales);
      continue;
    }
    sum_information(group, information_);
    for (const std::size_t column : space_.information_of_trait)
      loops_.normalise(&information_[column], 1, products++, scales++);
  }
  has_correlations_ = true;
}

}  // namespace composcan::stats
