#include "stats/low_rank.h"

#include <algorithm>
#include <numeric>

#include "stats/centring.h"
#include "stats/design.h"
#include "support/random.h"

namespace composcan::stats {

Eigensystem leading_eigenpairs(const Matrix& symmetric, Index count, int rounds) {
  Random random(kDefaultSeed);
  Matrix basis =
      Matrix::NullaryExpr(symmetric.rows(), std::min(count, symmetric.rows()), [&] { return random.uniform() - 0.5; });
  for (int round = 0; round < rounds; ++round) basis = orthonormalised(parallel_product(symmetric, basis));
  const Eigensystem small =
      symmetric_eigensystem(parallel_product(basis.transpose(), parallel_product(symmetric, basis)));
  std::vector<Index> order(small.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index k) { return std::abs(small.values[k]); });
  return {small.values(order), parallel_product(basis, small.vectors(Eigen::all, order))};
}

PrincipalCoordinates principal_coordinates(const Matrix& distances) {
  const Matrix gower = gower_matrix(distances, orthonormal_basis(Matrix(distances.rows(), 0)));
  Eigensystem leading = leading_eigenpairs(gower, 24, 6);
  PrincipalCoordinates result{Matrix(distances.rows(), 2), Vector(2)};
  for (Index axis = 0; axis < 2; ++axis) {
    Index k = 0;
    const double value = std::max(leading.values.maxCoeff(&k), 0.0);
    result.points.col(axis) = leading.vectors.col(k) * std::sqrt(value);
    result.shares[axis] = value / gower.trace();
    leading.values[k] = -std::numeric_limits<double>::infinity();
  }
  return result;
}

}  // namespace composcan::stats
