#include "stats/composition/distances.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "stats/linear_algebra.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

// The sample's own 0, if it is among the distances, is among the smallest and adds nothing.
double mean_of_nearest(const Eigen::Ref<const Vector>& distances, Index k, bool has_own) {
  std::vector<double> nearest(k + (has_own ? 1 : 0));
  std::partial_sort_copy(distances.begin(), distances.end(), nearest.begin(), nearest.end());
  return std::accumulate(nearest.begin(), nearest.end(), 0.0) / static_cast<double>(k);
}

Matrix centred_rows(Matrix rows) {
  const Vector means = row_totals(rows) / static_cast<double>(rows.cols());
  return minus_column(std::move(rows), means);
}

Vector checked_radii(Index n, Index k, const std::function<double(Index)>& radius_of) {
  if (k >= n)
    throw Error("The nearest-neighbour form asks for {} neighbours among {} samples. Choose a smaller K.", k, n);
  Vector radii(n);
  parallel_for(n, [&](Index i) { radii[i] = radius_of(i); });
  if (radii.minCoeff() <= 0) {
    throw Error(
        "More than {} samples have one composition, so their nearest neighbours set no scale. Choose a larger K.", k);
  }
  return radii;
}

}  // namespace

MetricSpace MetricSpace::generalised_unifrac(Matrix nodes, Vector lengths, double alpha, InstructionSet set) {
  return {loops_for<DistanceLoops>(set).generalised_unifrac, std::move(nodes), std::move(lengths), alpha, false};
}

MetricSpace MetricSpace::unweighted_unifrac(Matrix nodes, Vector lengths, InstructionSet set) {
  return {loops_for<DistanceLoops>(set).unweighted_unifrac, std::move(nodes), std::move(lengths), 0, false};
}

MetricSpace MetricSpace::euclidean(const Matrix& rows, InstructionSet set) {
  return {loops_for<DistanceLoops>(set).squared_euclidean, rows, Vector::Ones(rows.cols()), 0, true};
}

// It is weighted UniFrac on a star with equal branches.
MetricSpace MetricSpace::bray_curtis(const Matrix& rows) {
  return generalised_unifrac(rows, Vector::Ones(rows.cols()), 1);
}

// Between centred rows of length 1, the squared distance is 2 (1 - r).
MetricSpace MetricSpace::correlation(const Matrix& rows) {
  const Matrix deviations = centred_rows(rows);
  return {loops_for<DistanceLoops>().squared_euclidean, divided_rows(deviations, row_squares(deviations).cwiseSqrt()),
          Vector::Constant(rows.cols(), 0.25), 0, false};
}

Eigen::MatrixXf MetricSpace::subset(const std::vector<Index>& samples) const {
  return select_rows(features_, samples).cast<float>();
}

template <class Features, class Loop>
void MetricSpace::measure(Loop loop, const Vector& own, const Features& others, Index count, double* out) const {
  loop(own.data(),
       {others.data(), weights_.data(), static_cast<std::size_t>(others.rows()),
        static_cast<std::size_t>(others.cols()), alpha_},
       count, out);
  if (Eigen::Map<Vector> distances(out, count); takes_root_) distances = distances.cwiseSqrt();
}

Matrix MetricSpace::all_pairs() const {
  const Index n = size();
  Matrix distances = sample_matrix(n);
  for_each_strip(n, [&](Index reversed, Index count) {
    const Index first = n - reversed - count;  // the longest columns start first
    for (Index j = first; j < first + count; ++j) {
      measure(loop_.in_double, features_.row(j), features_, j, distances.col(j).data());
      distances(j, j) = 0;
    }
    for (Index i = 0; i < first + count; ++i) {
      for (Index j = std::max(first, i + 1); j < first + count; ++j) distances(j, i) = distances(i, j);
    }
  });
  return distances;
}

Matrix MetricSpace::to_subset(const std::vector<Index>& samples, const Eigen::MatrixXf& subset) const {
  Matrix distances(subset.rows(), std::ssize(samples));
  for (Index j = 0; j < distances.cols(); ++j)
    measure(loop_.in_single, features_.row(samples[j]), subset, subset.rows(), distances.col(j).data());
  return distances;
}

Matrix centred_log_ratios(const Matrix& positive) { return centred_rows(positive.array().log()); }

Vector neighbourhood_radii(const Matrix& distances, Index k) {
  return checked_radii(distances.rows(), k, [&](Index j) { return mean_of_nearest(distances.col(j), k, true); });
}

Vector neighbourhood_radii(const MetricSpace& space, const std::vector<Index>& references, Index k) {
  constexpr Index kFewestNeighbours = 5;
  const Index m = std::ssize(references);
  const Index scaled =
      std::min(std::max((k * m + space.size() / 2) / space.size(), std::min(k, kFewestNeighbours)), m - 1);
  const Eigen::MatrixXf subset = space.subset(references);
  std::vector<bool> is_reference(space.size());
  for (const Index sample : references) is_reference[sample] = true;
  return checked_radii(space.size(), k, [&](Index i) {
    return mean_of_nearest(space.to_subset({i}, subset).col(0), scaled, is_reference[i]);
  });
}

Matrix nearest_neighbour_form(Matrix distances, const Vector& row_radii, const Vector& column_radii, double sigma) {
  for_each_strip(distances.cols(), [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j)
      distances.col(j) = 2 * (distances.col(j).array() / (sigma * (row_radii.array() + column_radii[j]))).square();
  });
  return distances;
}

}  // namespace composcan::stats
