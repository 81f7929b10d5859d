#pragma once

#include "stats/survival/partial_likelihood.h"

namespace composcan::stats {

// The groups of samples that share a baseline hazard.
class Strata {
 public:
  explicit Strata(const Outcomes& outcomes)
      : of_(Eigen::ArrayXi::NullaryExpr(std::ssize(outcomes), [&](Index i) { return outcomes[i].stratum; })),
        count_(of_.maxCoeff() + 1) {}

  // For each sample, the sum of `above` over its stratum, divided by that of `below`.
  [[nodiscard]] Vector ratios(const Vector& above, const Vector& below) const {
    constexpr double kTiny = 1e-30;
    if (count_ == 1) return Vector::Constant(above.size(), above.sum() / std::max(below.sum(), kTiny));
    Eigen::Array2Xd sums = Eigen::Array2Xd::Zero(2, count_);
    for (Index i = 0; i < above.size(); ++i) sums.col(of_[i]) += Eigen::Array2d(above[i], below[i]);
    sums.row(0) /= sums.row(1).max(kTiny);
    return sums(0, of_).transpose();
  }

  // For each sample, 1 / the size of its stratum.
  [[nodiscard]] Vector inverse_sizes() const {
    Vector sizes = Vector::Zero(count_);
    for (const int stratum : of_) ++sizes[stratum];
    return sizes(of_).cwiseInverse();
  }

  // Less each stratum's mean.
  [[nodiscard]] Vector centred(const Vector& x) const { return x - ratios(x, Vector::Ones(x.size())); }

 private:
  Eigen::ArrayXi of_;
  int count_;
};

}  // namespace composcan::stats
