#pragma once

// Distances between the rows of a table.

#include "stats/composition/distance_loops.h"
#include "stats/matrix.h"

namespace composcan::stats {

// Samples with a metric.
class MetricSpace {
 public:
  // sum b s^alpha |P_i - P_j| / s over sum b s^alpha, with s = P_i + P_j, on node proportions P and branch lengths b
  // (Chen et al. 2012). Alpha 1 is weighted UniFrac.
  [[nodiscard]] static MetricSpace generalised_unifrac(Matrix nodes, Vector lengths, double alpha,
                                                       InstructionSet set = instruction_set());
  [[nodiscard]] static MetricSpace unweighted_unifrac(Matrix nodes, Vector lengths,
                                                      InstructionSet set = instruction_set());
  [[nodiscard]] static MetricSpace euclidean(const Matrix& rows, InstructionSet set = instruction_set());
  [[nodiscard]] static MetricSpace bray_curtis(const Matrix& rows);
  // (1 - r) / 2. No row may be constant.
  [[nodiscard]] static MetricSpace correlation(const Matrix& rows);

  [[nodiscard]] Index size() const { return features_.rows(); }
  [[nodiscard]] Eigen::MatrixXf subset(const std::vector<Index>& samples) const;

  [[nodiscard]] Matrix all_pairs() const;
  // A column for each of these samples, with its distances to all of a subset's. It runs on one thread, in single
  // precision.
  [[nodiscard]] Matrix to_subset(const std::vector<Index>& samples, const Eigen::MatrixXf& subset) const;

 private:
  MetricSpace(DistanceLoops::Loop loop, Matrix features, Vector weights, double alpha, bool takes_root)
      : loop_(loop),
        features_(std::move(features)),
        weights_(std::move(weights)),
        alpha_(alpha),
        takes_root_(takes_root) {}

  // To the first `count` of the others.
  template <class Features, class Loop>
  void measure(Loop loop, const Vector& own, const Features& others, Index count, double* out) const;

  DistanceLoops::Loop loop_;
  Matrix features_;
  Vector weights_;
  double alpha_;
  bool takes_root_;
};

[[nodiscard]] inline Matrix euclidean_distances(const Matrix& rows) { return MetricSpace::euclidean(rows).all_pairs(); }

// Centred log-ratios of positive rows; Aitchison's distance is the Euclidean one between them.
[[nodiscard]] Matrix centred_log_ratios(const Matrix& positive);

// For each sample, the mean distance to its k nearest others. It must be positive.
[[nodiscard]] Vector neighbourhood_radii(const Matrix& distances, Index k);
// The same among some `references` alone, with k scaled to their number.
[[nodiscard]] Vector neighbourhood_radii(const MetricSpace& space, const std::vector<Index>& references, Index k);

// d^2 / (2 eps^2), with eps = sigma (radius_i + radius_j) / 2, for the radii of the rows and of the columns.
[[nodiscard]] Matrix nearest_neighbour_form(Matrix distances, const Vector& row_radii, const Vector& column_radii,
                                            double sigma);

}  // namespace composcan::stats
