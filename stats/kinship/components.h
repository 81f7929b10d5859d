#pragma once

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

// Those of the leading components that are ancestry, and not noise or a stretch of LD: in samples that had no part in
// finding them, the two halves of the genome give scores that agree.
[[nodiscard]] Matrix ancestry_components(const Panel& panel);

}  // namespace composcan::stats
