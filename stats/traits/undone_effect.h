#pragma once

// One fold change moves the traits less in a group that varies more, and so looks like an interaction. The traits of
// the composition with that fold change undone have no such pattern.

#include "stats/traits/traits.h"

namespace composcan::stats {

// Divides each type's share by exp(b g), with the b at which the share has no slope on the centred dosages g, and
// closes the shares again. A share of 0 stays 0. `r` is g's residual on the covariates.
[[nodiscard]] Matrix without_fold_changes(Matrix proportions, const Vector& g, const Vector& r);

class UndoneEffect {
 public:
  // The traits must outlive it, and their phenotypes must have shares and lineages.
  UndoneEffect(const Traits& traits, const Matrix& axes);

  // The axes and the profile. New distances would cost too much, so the axes are their fit on the lineages.
  [[nodiscard]] std::array<Matrix, 2> columns(const Vector& centred_dosages) const;

 private:
  [[nodiscard]] Matrix tested_shares(const Matrix& proportions) const;
  // The residuals of the normal scores, and then of the square roots, each of length 1.
  [[nodiscard]] Matrix features(const Matrix& shares) const;

  const Traits& traits_;
  Matrix profile_mixing_;
  Matrix axes_mixing_;
};

}  // namespace composcan::stats
