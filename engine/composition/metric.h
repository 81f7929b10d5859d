#pragma once

#include "engine/composition/composition.h"
#include "stats/composition/distances.h"
#include "stats/traits/distance_set.h"

namespace composcan::engine {

struct Metric {
  enum class Base : std::uint8_t {
    generalised_unifrac,
    unweighted_unifrac,
    euclidean,
    correlation,
    aitchison,
    bray_curtis
  };

  std::string name;  // as typed
  Base base = Base::aitchison;
  double alpha = 0.5;
  Index neighbours = 0;  // above 0 for the nearest-neighbour form
  double sigma = 0;
};

// "nine" stands for the nine distances of Huang et al. None means gunifrac with a tree, and aitchison without.
[[nodiscard]] std::vector<Metric> parse_metrics(const std::vector<std::string>& typed, bool has_tree);

// The points whose Euclidean distances the metric gives. Empty if it is not of that kind.
[[nodiscard]] Matrix coordinates_of(const Composition& composition, const Metric& metric);

// A large cohort's form of each metric, with the first samples of `order` as anchors.
void add_anchored_distances(const Composition& composition, const std::vector<Metric>& metrics,
                            const std::vector<Index>& order, stats::DistanceSet& set);

// Distances of one composition. It remembers the last base, which the nearest-neighbour forms after it share.
class MetricDistances {
 public:
  explicit MetricDistances(const Composition& composition) : composition_(composition) {}

  [[nodiscard]] const Matrix& base(const Metric& metric);
  [[nodiscard]] const Vector& radii(const Metric& metric);

  // `last` lets the remembered matrix go, in place of copying it.
  [[nodiscard]] Matrix distances(const Metric& metric, bool last);

 private:
  const Composition& composition_;
  std::optional<std::pair<Metric::Base, double>> remembered_;
  Matrix base_;
  Index radii_neighbours_ = 0;
  Vector radii_;
};

}  // namespace composcan::engine
