#include "stats/low_rank.h"

#include <algorithm>

#include "stats/centring.h"
#include "stats/design.h"
#include "support/random.h"

namespace composcan::stats {
namespace {

// Largest first. An eigenvalue far below the largest is the rounding of a matrix that was read from text.
std::vector<Index> leading_positive(const Vector& values) {
  constexpr double kRounding = 1e-6;
  const double floor = kRounding * values.cwiseAbs().maxCoeff();
  std::vector<Index> order =
      sorted_by_key(indices_where(values.size(), [&](Index k) { return values[k] > floor; }), -values);
  order.resize(std::min(std::ssize(order), kMostAxes));
  return order;
}

}  // namespace

Eigensystem select_eigenpairs(const Eigensystem& system, const std::vector<Index>& order) {
  return {select_entries(system.values, order), select_columns(system.vectors, order)};
}

Matrix root_factors(const Eigensystem& system) {
  return scaled_columns(system.vectors, system.values.cwiseMax(0).cwiseSqrt());
}

Matrix positive_axes(const Eigensystem& system) {
  return root_factors(select_eigenpairs(system, leading_positive(system.values)));
}

// From whichever of X X' and X' X is smaller.
Matrix axes_of_points(const Matrix& x) {
  if (x.cols() >= x.rows()) return positive_axes(largest_eigenpairs(parallel_product(x, x.transpose()), kMostAxes));
  const Eigensystem system = largest_eigenpairs(cross_product(x), kMostAxes);
  const std::vector<Index> order = leading_positive(system.values);
  return order.empty() ? Matrix(x.rows(), 0) : parallel_product(x, select_columns(system.vectors, order));
}

Matrix random_start(Index n, Index count) {
  Random random(kDefaultSeed);
  Matrix start(n, std::min(count, n));
  std::generate_n(start.data(), start.size(), [&] { return random.uniform() - 0.5; });
  return start;
}

Eigensystem leading_eigenpairs(const Matrix& symmetric, Index count, int rounds) {
  Matrix basis = random_start(symmetric.rows(), count);
  for (int round = 0; round < rounds; ++round) basis = orthonormalised(parallel_product(symmetric, basis));
  const Eigensystem small =
      symmetric_eigensystem(parallel_product(basis.transpose(), parallel_product(symmetric, basis)));
  const Eigensystem by_size = select_eigenpairs(small, ascending_order(-small.values.cwiseAbs()));
  return {by_size.values, parallel_product(basis, by_size.vectors)};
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
