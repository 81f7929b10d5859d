#include "stats/composition/distances.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "stats/composition/distance_loops.h"
#include "stats/linear_algebra.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

Matrix all_pairs(DistanceLoops::Loop loop, const Matrix& features, const Vector& weights, double alpha,
                 bool take_root) {
  const Index n = features.rows();

  const FeatureView view{features.data(), weights.data(), static_cast<std::size_t>(n),
                         static_cast<std::size_t>(features.cols()), alpha};
  Matrix distances = sample_matrix(n);
  for_each_strip(n, [&](Index reversed, Index count) {
    const Index first = n - reversed - count;  // the longest columns start first
    for (Index j = first; j < first + count; ++j) {
      loop(view, j, distances.col(j).data());
      if (take_root) distances.col(j).head(j) = distances.col(j).head(j).cwiseSqrt();
      distances(j, j) = 0;
    }
    for (Index i = 0; i < first + count; ++i) {
      for (Index j = std::max(first, i + 1); j < first + count; ++j) distances(j, i) = distances(i, j);
    }
  });
  return distances;
}

}  // namespace

Matrix generalised_unifrac(const Matrix& nodes, const Vector& lengths, double alpha, InstructionSet set) {
  return all_pairs(loops_for<DistanceLoops>(set).generalised_unifrac, nodes, lengths, alpha, false);
}

Matrix unweighted_unifrac(const Matrix& nodes, const Vector& lengths, InstructionSet set) {
  return all_pairs(loops_for<DistanceLoops>(set).unweighted_unifrac, nodes, lengths, 0, false);
}

Matrix euclidean_distances(const Matrix& rows, InstructionSet set) {
  return all_pairs(loops_for<DistanceLoops>(set).squared_euclidean, rows, Vector::Ones(rows.cols()), 0, true);
}

// It is weighted UniFrac on a star with equal branches.
Matrix bray_curtis_distances(const Matrix& rows) { return generalised_unifrac(rows, Vector::Ones(rows.cols()), 1); }

// Between centred rows of length 1, the squared distance is 2 (1 - r).
Matrix correlation_distances(const Matrix& rows) {
  const Matrix standard = (rows.colwise() - rows.rowwise().mean()).eval().rowwise().normalized();
  return all_pairs(loops_for<DistanceLoops>().squared_euclidean, standard, Vector::Constant(rows.cols(), 0.25), 0,
                   false);
}

Matrix centred_log_ratios(const Matrix& positive) {
  const Matrix logs = positive.array().log();
  return logs.colwise() - logs.rowwise().mean();
}

Vector neighbourhood_radii(const Matrix& distances, Index k) {
  const Index n = distances.rows();
  if (k >= n)
    throw Error("The nearest-neighbour form asks for {} neighbours among {} samples. Choose a smaller K.", k, n);
  Vector radii(n);
  parallel_for(n, [&](Index j) {
    // The sample's own 0 is among the k + 1 smallest, and adds nothing.
    std::vector<double> nearest(k + 1);
    std::partial_sort_copy(distances.col(j).begin(), distances.col(j).end(), nearest.begin(), nearest.end());
    radii[j] = std::accumulate(nearest.begin(), nearest.end(), 0.0) / static_cast<double>(k);
  });
  if (radii.minCoeff() <= 0) {
    throw Error(
        "More than {} samples have one composition, so their nearest neighbours set no scale. Choose a larger K.", k);
  }
  return radii;
}

Matrix nearest_neighbour_form(const Matrix& distances, const Vector& radii, double sigma) {
  Matrix scaled = sample_matrix(distances.rows());
  parallel_for(scaled.cols(), [&](Index j) {
    scaled.col(j) = 2 * (distances.col(j).array() / (sigma * (radii.array() + radii[j]))).square();
  });
  return scaled;
}

}  // namespace composcan::stats
