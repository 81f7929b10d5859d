#pragma once

#include <string>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// The distances between all samples or, in a large cohort, what is known of them through some anchor samples.
struct DistanceSource {
  Matrix matrix;       // between all samples, or between the anchors
  Matrix coordinates;  // samples by axes: where the metric is Euclidean in them, and always with anchors
  std::vector<Index> anchors;
  Vector mean_distances;  // from each sample to the anchors
  Vector remainders;      // of its squared distance from the centroid, that its coordinates leave out

  [[nodiscard]] bool is_anchored() const { return !anchors.empty(); }
};

// Named distances. Those that are multiples of one another give the same tests, and are kept once.
class DistanceSet {
 public:
  // Scales them to a largest distance of 1, which no test notices and single precision needs.
  void add(std::string name, DistanceSource distances);

  [[nodiscard]] const std::vector<DistanceSource>& sources() const { return sources_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t source_of(std::size_t name) const { return source_of_[name]; }
  [[nodiscard]] const std::string& name_of(std::size_t source) const;

  // What follows a column's name: nothing for a single matrix, else ".NAME".
  [[nodiscard]] std::string suffix(std::size_t name) const { return names_.size() > 1 ? "." + names_[name] : ""; }

 private:
  std::vector<DistanceSource> sources_;
  std::vector<std::string> names_;
  std::vector<std::size_t> source_of_;
};

}  // namespace composcan::stats
