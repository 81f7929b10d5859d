#pragma once

#include "stats/covariance/families.h"
#include "stats/kinship/panel.h"

namespace composcan::stats {

// Each has length 1 and its largest entry positive, and a share of the panel's variation.
struct PrincipalComponents {
  Matrix scores;
  Vector shares;
};

// The leading eigenvectors of a sum of products.
[[nodiscard]] PrincipalComponents principal_components(const Eigen::MatrixXf& products, Index count);
// The same at a cost that is linear in n, from the variants that are in little LD with those before them.
[[nodiscard]] PrincipalComponents principal_components(const Panel& panel, Index count);

// Few cohorts have more axes of ancestry than this.
inline constexpr Index kUsualAncestries = 6;

// The leading components of what the covariates' basis and the close pairs leave, if they are ancestry and not noise or
// a stretch of LD: those that one half of the genome gives and the other half confirms. Each has length 1.
[[nodiscard]] Matrix ancestry_components(const Panel& panel, const Matrix& basis,
                                         const std::vector<RelatedPair>& pairs);

}  // namespace composcan::stats
