#include "stats/low_rank.h"

#include <algorithm>
#include <numeric>

#include "stats/centring.h"
#include "stats/design.h"
#include "support/random.h"

namespace composcan::stats {
namespace {

// Largest first. An eigenvalue far below the largest is the rounding of a matrix that was read from text.
std::vector<Index> leading_positive(const Vector& values) {
  constexpr double kRounding = 1e-6;
  std::vector<Index> order;
  const double floor = kRounding * values.cwiseAbs().maxCoeff();
  for (Index k = 0; k < values.size(); ++k) {
    if (values[k] > floor) order.push_back(k);
  }
  std::ranges::stable_sort(order, std::greater(), [&](Index k) { return values[k]; });
  order.resize(std::min(std::ssize(order), kMostAxes));
  return order;
}

}  // namespace

Matrix positive_axes(const Eigensystem& system) {
  const std::vector<Index> order = leading_positive(system.values);
  return scaled_columns(system.vectors(Eigen::all, order), system.values(order).cwiseSqrt());
}

// From whichever of X X' and X' X is smaller.
Matrix axes_of_points(const Matrix& x) {
  if (x.cols() >= x.rows()) return positive_axes(largest_eigenpairs(parallel_product(x, x.transpose()), kMostAxes));
  const Eigensystem system = largest_eigenpairs(cross_product(x), kMostAxes);
  const std::vector<Index> order = leading_positive(system.values);
  return order.empty() ? Matrix(x.rows(), 0) : parallel_product(x, system.vectors(Eigen::all, order));
}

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
