#pragma once

#include <functional>

#include "engine/composition/metric.h"
#include "io/tables/distance_file.h"
#include "stats/traits/distance_set.h"
#include "support/setting.h"

namespace composcan::engine {

// Matrices in files, or else a composition with its metrics.
struct DistanceOptions {
  std::vector<NamedFile> files;
  std::filesystem::path ids;  // for unlabelled matrices
  CompositionOptions composition;
  std::vector<std::string> metrics;
};

class DistanceInput {
 public:
  // Reads the inputs, and narrows the join to their samples.
  DistanceInput(const DistanceOptions& options, SampleJoin& join, Log& log);

  [[nodiscard]] const std::vector<Metric>& metrics() const { return metrics_; }

  // For an estimate of memory: the matrices that are no multiples of one another, and what for_each() will free.
  [[nodiscard]] std::size_t n_distinct() const;
  [[nodiscard]] double bytes_held() const;

  // For the samples that are left in the join. With `last_call`, for_each() frees the matrices that were read.
  [[nodiscard]] std::optional<Composition> composition(const SampleJoin& join, Log& log) const;
  void for_each(const SampleJoin& join, const std::function<void(const std::string& name, stats::DistanceSource)>& use,
                bool last_call = true);
  // For a large cohort, whose composition is the one that composition() gave.
  void add_anchored(const SampleJoin& join, const std::optional<Composition>& analysed, stats::DistanceSet& set) const;

 private:
  struct Stored {
    NamedFile file;
    std::filesystem::path ids_file;
    io::DistanceFile matrix;  // without its values if it is large
    std::size_t table;

    [[nodiscard]] Matrix between(const Rows& rows, const Rows& columns) const;
  };

  std::vector<Stored> stored_;
  std::optional<CompositionInput> composition_;
  std::size_t composition_table_ = 0;
  std::vector<Metric> metrics_;
};

}  // namespace composcan::engine
