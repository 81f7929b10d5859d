#include "stats/composition/kernels.h"

#include <numbers>
#include <vector>

#include "stats/centring.h"
#include "stats/composition/distances.h"
#include "stats/linear_algebra.h"
#include "stats/low_rank.h"
#include "stats/quantiles.h"
#include "support/error.h"

namespace composcan::stats {

double median_distance(const Matrix& distances) {
  std::vector<double> pairs;
  pairs.reserve(distances.size() / 2);
  for (Index j = 1; j < distances.cols(); ++j) pairs.insert(pairs.end(), &distances(0, j), &distances(j, j));
  return quantile(std::move(pairs), 0.5);
}

Matrix exponential_kernel(const Matrix& distances, double bandwidth, int power) {
  if (!(bandwidth > 0))
    throw Error("Over half of the distances are 0, so the kernel has no bandwidth. Use --kernel gower.");
  if (power == 1) return (distances.array() / -bandwidth).exp();
  return (-(distances.array() / bandwidth).square()).exp();
}

Matrix nearest_neighbour_kernel(const Matrix& distances, const Vector& radii, double sigma) {
  Matrix kernel = nearest_neighbour_form(distances, radii, radii, sigma);
  const double scale = sigma / 2 * std::sqrt(2 * std::numbers::pi);
  for (Index j = 0; j < kernel.cols(); ++j)
    kernel.col(j) = (-kernel.col(j)).array().exp() / (scale * (radii.array() + radii[j]));
  return kernel;
}

bool repair_kernel(Matrix& kernel) {
  constexpr double kRounding = 1e-10;
  if (kernel.rows() > kLargestWholeKernel) {
    const Eigensystem leading = leading_eigenpairs(kernel, kLeadingOfLargeKernel, 3);
    if (leading.values.minCoeff() >= -kRounding * leading.values.maxCoeff()) return false;
    const Matrix negative = root_factors({-leading.values, leading.vectors});
    kernel += parallel_product(negative, negative.transpose());
    return true;
  }
  // No diagonal entry exceeds the largest eigenvalue, so this quick test clears only sound kernels.
  if (is_positive_definite(kernel +
                           kRounding * kernel.diagonal().maxCoeff() * Matrix::Identity(kernel.rows(), kernel.cols())))
    return false;
  const Eigensystem system = symmetric_eigensystem(kernel);
  if (system.values.minCoeff() >= -kRounding * system.values.maxCoeff()) return false;
  const Matrix factor = root_factors(system);
  kernel = parallel_product(factor, factor.transpose());
  return true;
}

Matrix double_centred(Matrix kernel) {
  const Vector means = row_sums(kernel) / static_cast<double>(kernel.rows());
  const double overall = means.mean();
  for (Index j = 0; j < kernel.cols(); ++j) kernel.col(j).array() -= means.array() + (means[j] - overall);
  return kernel;
}

}  // namespace composcan::stats
